"""The names of text models that are typed into a view."""

from workbench.errors import StateError

_is_refusing = False


def refuse_models() -> None:
    """From now on in this process: a visitor must not make it download, or read other folders."""
    global _is_refusing
    _is_refusing = True


def takes_models() -> bool:
    """Whether a view should offer to name one."""
    return not _is_refusing


def typed_model(text: str) -> str | None:
    """The name in a field, or None if that is blank."""
    if text.strip() and _is_refusing:
        raise StateError("a dashboard does not load text models; use a notebook for that")
    return text.strip() or None

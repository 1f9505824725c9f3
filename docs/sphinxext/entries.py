"""One public name as reStructuredText: its signature, its docstring and its members."""

import inspect
import re
from textwrap import indent
from typing import Any

from sphinx.config import Config
from sphinx.ext.napoleon.docstring import NumpyDocstring
from sphinx.util.typing import stringify_annotation

from docs.sphinxext.surface import examples_in, function_of, is_property, members, public_bases

# A type this long is an alias that has been spelt out, as NumPy's DTypeLike is.
_LONGEST_TYPE = 70


class _Verbatim(str):
    """Text that a signature shows without quotes."""

    __repr__ = str.__str__


def _type(annotation: Any) -> Any:
    if annotation is inspect.Signature.empty:
        return annotation
    text = re.sub(r"~?(?:\w+\.)+(?=[A-Za-z])", "", stringify_annotation(annotation, "smart"))
    says_nothing = text == "Any" or len(text) > _LONGEST_TYPE or re.search(r"\b_", text)
    return inspect.Signature.empty if says_nothing else _Verbatim(text)


def _signature(value: Any) -> inspect.Signature:
    signature = inspect.signature(value)
    parameters = [
        parameter.replace(annotation=_type(parameter.annotation))
        for name, parameter in signature.parameters.items()
        if name not in ("self", "cls") and not name.startswith("_")
    ]
    result = signature.empty if inspect.isclass(value) else _type(signature.return_annotation)
    return inspect.Signature(parameters, return_annotation=result)


def _directive(kind: str, heading: str, body: str) -> str:
    return f".. py:{kind}:: {heading}\n\n{indent(body, '   ')}\n\n"


def _prose(value: Any, config: Config, signature: inspect.Signature | None = None) -> str:
    text = inspect.cleandoc(value.__doc__ or "")
    # An argument in backticks must not link to a method that happens to share its name.
    for name in signature.parameters if signature else ():
        text = re.sub(rf"(?<!`)`{name}`(?!`)", f"``{name}``", text)
    return f"{NumpyDocstring(text, config)}\n"


def _function(kind: str, name: str, function: Any, config: Config) -> str:
    signature = _signature(function)
    return _directive(kind, f"{name}{signature}", _prose(function, config, signature))


def _member(name: str, member: Any, config: Config) -> str:
    function = function_of(member)
    if not is_property(member):
        return _function("method", name, function, config)
    result = _signature(function).return_annotation
    option = "" if result is inspect.Signature.empty else f"\n   :type: {result}"
    return _directive("property", name + option, _prose(function, config))


def _class(name: str, kind: type, config: Config) -> str:
    bases = [f"`{base}`" for base in public_bases(kind)]
    if issubclass(kind, BaseException):
        bases += [
            f"``{base.__name__}``" for base in kind.__bases__ if not base.__module__.count(".")
        ]
    # A class that only the workbench makes has arguments that are nobody else's concern.
    signature = _signature(kind) if f"{name}(" in examples_in(kind) else None
    parts = [
        f"A kind of {' and '.join(bases)}.\n" if bases else "",
        _prose(kind, config, signature),
        *(_member(*item, config) for item in members(kind).items()),
    ]
    directive = "exception" if issubclass(kind, BaseException) else "class"
    return _directive(directive, f"{name}{signature or ''}", "\n".join(parts))


def entry(name: str, value: Any, config: Config) -> str:
    """The description of a function or a class."""
    if inspect.isclass(value):
        return _class(name, value, config)
    return _function("function", name, value, config)

"""Chat templates: the Jinja programs that come with models, and turn messages into a prompt."""

import datetime
import json
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn, TypeAlias

from jinja2.ext import Extension, loopcontrols
from jinja2.nodes import Node
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from workbench.errors import InvalidTypeError, InvalidValueError
from workbench.text._inputs import one_text
from workbench.text._settings import Settings

Messages: TypeAlias = str | Sequence[Mapping[str, Any]]


class _Generation(Extension):
    """Marks the assistant's part for training, and changes nothing in a prompt."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> list[Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


def _as_dicts(messages: Any) -> list[dict[str, Any]]:
    if isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    if not isinstance(messages, Sequence) or not all(isinstance(one, Mapping) for one in messages):
        raise InvalidTypeError(
            'messages must be text, or a list such as [{"role": "user", "content": "Hello"}]'
        )
    if not messages:
        raise InvalidValueError("messages must hold at least one message")
    for message in messages:
        for field in ("role", "content"):
            one_text(f"a message's {field}", message.get(field))
    return [dict(message) for message in messages]


def _raise_exception(message: str) -> NoReturn:
    raise ValueError(message)


def _to_json(value: Any, ensure_ascii: bool = False, **options: Any) -> str:
    """Jinja's own filter escapes for HTML."""
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


def special_tokens(config: Settings) -> dict[str, str]:
    """The text of each that a template can name."""
    named = {name: value for name, value in config.fields.items() if name.endswith("_token")}
    spelt = {
        name: one.get("content") if isinstance(one, dict) else one for name, one in named.items()
    }
    return {name: text for name, text in spelt.items() if isinstance(text, str)}


def default_template(config: Settings) -> str | None:
    """The template in a tokenizer's settings, which may hold several by name."""
    found = config.get("chat_template")
    if isinstance(found, list):
        named = (one for one in found if isinstance(one, dict) and one.get("name") == "default")
        found = next(named, {}).get("template")
    if found is not None and not isinstance(found, str):
        raise config.invalid("chat_template", "text")
    return found


def render_chat(template: str, messages: Messages, special: Mapping[str, str]) -> str:
    """The prompt for the assistant's next turn.

    A template is a stranger's code, so it runs in the sandbox, with what transformers gives it.
    """
    conversation = _as_dicts(messages)
    sandbox = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[loopcontrols, _Generation]
    )
    sandbox.filters["tojson"] = _to_json
    try:
        return sandbox.from_string(template).render(
            messages=conversation,
            add_generation_prompt=True,
            tools=None,
            documents=None,
            raise_exception=_raise_exception,
            strftime_now=lambda form: datetime.datetime.now().strftime(form),
            **special,
        )
    except Exception as error:
        raise InvalidValueError(f"the model's chat template failed: {error}") from None

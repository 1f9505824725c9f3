"""Between text and tokens, through the tokenizers library."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from workbench._arguments import flag
from workbench._files import PathLike
from workbench._wording import counted, quote
from workbench.errors import InvalidValueError
from workbench.tensors import Tensor, tensor
from workbench.text._chat import Messages, default_template, render_chat, special_tokens
from workbench.text._extra import from_extra
from workbench.text._inputs import many_texts, one_text, token_list
from workbench.text._settings import Settings
from workbench.text._source import Source, require_source

_TEMPLATE = "chat_template.jinja"
# What a decoder writes for bytes that are not yet a whole character.
_UNFINISHED = "\N{REPLACEMENT CHARACTER}"

_CHARACTERS_TO_TRY = 32
# In tokens. Cutting a text can change those of its last word.
_LONGEST_WORD = 100


def _added(before: str, after: str) -> str:
    """What follows the start that the two have in common."""
    differences = (
        at for at, pair in enumerate(zip(before, after, strict=False)) if pair[0] != pair[1]
    )
    return after[next(differences, len(before)) :]


@contextmanager
def _failing_as(explained: Callable[[BaseException], Exception]) -> Iterator[None]:
    """The library's panics are no `Exception`, and their class cannot be imported."""
    try:
        yield
    except BaseException as error:
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise explained(error) from None
        raise


def _require_agreement(config: Settings, normalizer: Any) -> None:
    """For BERT, transformers goes by the settings, and this library by ``tokenizer.json``."""
    lowers, strips = normalizer.lowercase, normalizer.strip_accents
    own = {
        "do_lower_case": lowers,
        "strip_accents": lowers if strips is None else strips,
        "tokenize_chinese_chars": normalizer.handle_chinese_chars,
    }
    for name, value in own.items():
        if config.get(name, value) != value:
            raise config.unsupported(name, ", since tokenizer.json says otherwise")


class Tokenizer:
    """Cuts text into the numbered pieces that a model reads. Each model has one, as `tokenizer`.

    Its length is the size of its vocabulary. Text that spells a special token becomes that token.

    Examples
    --------
    >>> tokenizer = wb.text.Tokenizer.load("HuggingFaceTB/SmolLM2-135M-Instruct")
    >>> tokens = tokenizer.encode("the flight was late")
    >>> tokenizer.decode(tokens)
    'the flight was late'
    >>> tokenizer.pieces(tokens)
    ['the', ' flight', ' was', ' late']
    >>> batch, lengths = tokenizer.encode_batch(["the flight was late", "the flight"])
    >>> batch.shape, lengths.tolist()
    ((2, 4), [4, 2])
    >>> tokenizer.decode(tokenizer.encode_chat("Hello"), special=True).splitlines()[-3:]
    ['<|im_start|>user', 'Hello<|im_end|>', '<|im_start|>assistant']
    """

    def __init__(self, source: Source) -> None:
        require_source(self, source)
        tokenizers = from_extra("tokenizers")
        description = source.text("tokenizer.json")
        with _failing_as(lambda why: source.refusal(f"tokenizer.json is not a tokenizer ({why})")):
            self._inner = tokenizers.Tokenizer.from_str(description)
        self._inner.no_padding()
        self._inner.no_truncation()
        self._name = source.name
        self._size: int = max(self._inner.get_vocab().values(), default=-1) + 1
        # A model's weights may have rows to spare, whose tokens spell nothing.
        self._bound = self._size
        self._config = source.settings("tokenizer_config.json", is_optional=True)
        self._config.refuse("split_special_tokens")
        if isinstance(self._inner.normalizer, tokenizers.normalizers.BertNormalizer):
            _require_agreement(self._config, self._inner.normalizer)
        older = source.settings("special_tokens_map.json", is_optional=True)
        self._special = special_tokens(older) | special_tokens(self._config)
        self._template = (
            source.text(_TEMPLATE) if source.find(_TEMPLATE) else default_template(self._config)
        )

    @classmethod
    def load(cls, name_or_folder: PathLike) -> "Tokenizer":
        """The tokenizer of any model that has a ``tokenizer.json``, without its weights.

        Parameters
        ----------
        name_or_folder : str or path
            A folder, or else a name on the Hugging Face Hub.
        """
        return cls(Source(name_or_folder))

    def encode(self, text: str, *, special: bool = True) -> list[int]:
        """The tokens of a text.

        Parameters
        ----------
        text : str
        special : bool
            Whether to add the tokens that the model expects around a text, if it has any.
        """
        return self._encode_all([one_text("text", text)], special=flag("special", special))[0]

    def encode_batch(self, texts: Iterable[str]) -> tuple[Tensor, Tensor]:
        """The tokens of many texts, as int64 tensors.

        Parameters
        ----------
        texts : list of str, or Column

        Returns
        -------
        tokens : Tensor
            A row for each text, filled up with zeros.
        lengths : Tensor
            How many of each row are tokens. A missing text has none.
        """
        listed = many_texts(texts)
        encoded = self._encode_all([text or "" for text in listed])
        rows = [[] if text is None else row for text, row in zip(listed, encoded, strict=True)]
        lengths = np.array([len(row) for row in rows], np.int64)
        tokens = np.zeros((len(rows), lengths.max(initial=0)), np.int64)
        for padded, row in zip(tokens, rows, strict=True):
            padded[: len(row)] = row
        return tensor(tokens), tensor(lengths)

    def encode_chat(self, messages: Messages) -> list[int]:
        """The tokens of a conversation in the model's chat template, up to the assistant's turn.

        Parameters
        ----------
        messages : str, or list of dict
            What the user says, or dicts with a ``"role"`` and a ``"content"``.
        """
        if self._template is None:
            raise InvalidValueError(f"{quote(self._name)} has no chat template; use generate")
        return self.encode(render_chat(self._template, messages, self._special), special=False)

    def decode(self, tokens: Sequence[int] | Tensor, *, special: bool = False) -> str:
        """The text that tokens spell.

        Parameters
        ----------
        tokens : list of int, or Tensor
        special : bool
            Whether to spell special tokens too.
        """
        return self._decode(token_list(tokens, self._bound), special=flag("special", special))

    def pieces(self, tokens: Sequence[int] | Tensor) -> list[str]:
        """Each token's own text. One that is part of a character shows as its vocabulary entry.

        Parameters
        ----------
        tokens : list of int, or Tensor
        """
        return [self._piece(token) for token in token_list(tokens, self._bound)]

    def __len__(self) -> int:
        return self._size

    def __repr__(self) -> str:
        return f"Tokenizer({quote(self._name)}, {counted(self._size, 'token')})"

    def _run(self, method: str, *arguments: Any, **options: Any) -> Any:
        with _failing_as(self._failure):
            return getattr(self._inner, method)(*arguments, **options)

    def _failure(self, error: BaseException) -> InvalidValueError:
        return InvalidValueError(f"the tokenizer of {quote(self._name)} failed: {error}")

    def _encode_all(self, texts: list[str], *, special: bool = True) -> list[list[int]]:
        return [
            one.ids for one in self._run("encode_batch_fast", texts, add_special_tokens=special)
        ]

    def _encode_sequel(self, text: str) -> list[int]:
        """Some tokenizers put a space before a text, so this one is made to follow a line end."""
        start, whole, alone = self._encode_all(["\n", f"\n{text}", text], special=False)
        return whole[len(start) :] if whole[: len(start)] == start else alone

    def _enough_of(self, text: str, most: int) -> str:
        """A start of it that has the same first `most` tokens, and more if the whole has."""
        size = _CHARACTERS_TO_TRY * most
        while size < len(text):
            if len(self._encode_all([text[:size]])[0]) > 2 * most + _LONGEST_WORD:
                return text[:size]
            size *= 4
        return text

    def _encode_start(self, text: str, most: int) -> list[int]:
        """As much of a text as fits between its special tokens."""
        encoding = self._run("encode", text, add_special_tokens=False)
        encoding.truncate(max(0, most - self._inner.num_special_tokens_to_add(False)))
        return list(self._run("post_process", encoding).ids)

    def _decode(self, tokens: list[int], *, special: bool = False) -> str:
        return str(self._run("decode", tokens, skip_special_tokens=not special))

    def _piece(self, token: int) -> str:
        # Some decoders drop the space before the first token, so this one is made the second.
        once, twice = (self._decode([token] * count, special=True) for count in (1, 2))
        piece = twice[len(once) :]
        return (self._inner.id_to_token(token) or "") if _UNFINISHED in piece else piece

    def _spell(self, prompt: list[int], continuation: Iterable[int]) -> Iterator[str]:
        """The text that each token adds, held back until its last character is whole.

        A token's spelling can depend on those before it, so the last stretch is decoded again.
        """
        told, untold = prompt, []
        before = after = self._decode(told)
        for token in continuation:
            untold.append(token)
            after = self._decode(told + untold)
            if after != before and not after.endswith(_UNFINISHED):
                yield _added(before, after)
                told, untold = untold, []
                before = after = self._decode(told)
        if rest := _added(before, after).rstrip(_UNFINISHED):
            yield rest

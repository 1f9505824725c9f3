"""Predicting, scoring and writing text with a decoder."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench import _native as native
from workbench._arguments import instance_of, random_seed, real_number, whole_number
from workbench._native import Handle, ffi, lib
from workbench._warnings import warn
from workbench._wording import file_size
from workbench.errors import InvalidTypeError, InvalidValueError, OutOfMemoryError
from workbench.ir import FLOAT32
from workbench.tensors import Storage, Tensor, tensor
from workbench.text._batches import distinct, encoded, in_batches, run_batch
from workbench.text._cache import Cache
from workbench.text._chat import Messages
from workbench.text._inputs import many_texts, one_text, token_list
from workbench.text._inspection import Inspection, Reading
from workbench.text._llama import read_llama
from workbench.text._model import Model
from workbench.text._source import Source

Prompt: TypeAlias = str | Sequence[int] | Tensor

# The view of an inspection grows with the square of this.
_MOST_INSPECTED = 128


def _end_tokens(source: Source) -> frozenset[int]:
    config = source.settings("generation_config.json", is_optional=True)
    if config.get("eos_token_id") is None:
        config = source.settings("config.json")
    found = config.get("eos_token_id", [])
    tokens = found if isinstance(found, list) else [found]
    if not all(type(token) is int for token in tokens):
        raise config.invalid("eos_token_id", "a token or a list of tokens")
    return frozenset(tokens)


def _sampling(temperature: float, top_k: int | None, top_p: float, seed: int) -> Handle:
    if not 0 < real_number("top_p", top_p) <= 1:
        raise InvalidValueError(f"top_p must be above 0 and at most 1, not {top_p}")
    fields = {
        "temperature": real_number("temperature", temperature),
        "top_k": 2**63 - 1 if top_k is None else whole_number("top_k", top_k),
        "top_p": float(top_p),
        "seed": random_seed(seed),
    }
    return ffi.new("wb_sampling *", fields)


def _result(shape: tuple[int, ...]) -> Storage:
    """The system may grant more memory than it has, and end the process when that is filled."""
    size = math.prod(shape) * FLOAT32.itemsize
    if size > lib.wb_memory_installed() // 2:
        raise OutOfMemoryError(
            f"the result would take {file_size(size)}, over half of the memory; shorten the prompt"
        )
    return Storage.zeros(shape, FLOAT32)


class LanguageModel(Model):
    """A Llama-family decoder, which gives the odds of every token that could come next.

    Make one with `load`. Wherever it takes a prompt, that is text or a list of tokens. Any number
    of threads may use one at once.

    Examples
    --------
    >>> model = wb.text.LanguageModel.load("HuggingFaceTB/SmolLM2-135M-Instruct", quantize="int8")
    >>> tokens = model.tokenizer.encode("the flight was late")
    >>> model.logits(tokens).shape == (4, len(model.tokenizer))
    True
    >>> len(tokens) <= model.context_length, model.nbytes < 160_000_000
    (True, True)
    """

    _read = read_llama

    def __init__(self, source: Source, quantize: str | None = None) -> None:
        super().__init__(source, quantize)
        self._end_tokens = _end_tokens(source)

    @property
    def context_length(self) -> int:
        """The most tokens that it can read at once."""
        return int(self._network.handle.context)

    def cache(self) -> Cache:
        """An empty key-value cache, for `logits`.

        Examples
        --------
        >>> wb.text.LanguageModel.load("HuggingFaceTB/SmolLM2-135M-Instruct").cache()
        Cache(0 tokens)
        """
        return Cache(self._network)

    def logits(self, prompt: Prompt, *, cache: Cache | None = None) -> Tensor:
        """For each token, a float32 row of scores whose softmax is the odds of the next token.

        Parameters
        ----------
        prompt : str, or list of int
        cache : Cache, optional
            If given, the prompt continues the tokens in the cache, and is appended to them.
        """
        if cache is None:
            return self._logits(self._fitting(prompt), ffi.NULL)
        with instance_of("cache", cache, Cache, "model.cache()")._lent_to(self._network) as handle:
            return self._logits(self._fitting(prompt, lib.wb_cache_length(handle)), handle)

    def attention(self, prompt: Prompt) -> Tensor:
        """How much each token attends to each, by layer, head, reading token and token read.

        Parameters
        ----------
        prompt : str, or list of int

        Examples
        --------
        >>> model = wb.text.LanguageModel.load("HuggingFaceTB/SmolLM2-135M-Instruct")
        >>> model.attention("the flight was")[0, 0, 0].tolist()  # The first sees only itself.
        [1.0, 0.0, 0.0]
        """
        tokens, handle = self._fitting(prompt), self._network.handle
        out = _result((handle.layer_count, handle.heads, len(tokens), len(tokens)))
        with native.as_step(0, 0):
            native.call(lib.wb_transformer_attention, handle, tokens, len(tokens), out.handle)
        return Tensor(out)

    def stream(
        self,
        prompt: Prompt,
        *,
        max_tokens: int = 100,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float = 1.0,
        seed: int = 0,
    ) -> Iterator[str]:
        """The continuation of a prompt, in pieces as it is written. Leave the loop to stop it.

        A piece never ends inside a character. It ends at the model's end token, after `max_tokens`,
        or, with a warning, when the context is full. To stream a chat, give
        ``model.tokenizer.encode_chat(messages)`` as the prompt.

        Parameters
        ----------
        prompt : str, or list of int
        max_tokens : int
        temperature : float
            Divides the logits. Zero always takes the likeliest token.
        top_k : int, optional
            Draw only among this many of the likeliest tokens.
        top_p : float
            Then draw only among the fewest whose probabilities add up to this.
        seed : int
            The same seed gives the same text.

        Examples
        --------
        >>> model = wb.text.LanguageModel.load("HuggingFaceTB/SmolLM2-135M-Instruct")
        >>> pieces = model.stream("the flight was", max_tokens=5, top_k=20, seed=1)
        >>> "".join(pieces) == model.generate("the flight was", max_tokens=5, top_k=20, seed=1)
        True
        """
        most = whole_number("max_tokens", max_tokens, least=0)
        sampling = _sampling(temperature, top_k, top_p, seed)
        tokens = self._fitting(prompt)
        return self._tokenizer._spell(tokens, self._continue(tokens, most, sampling))

    def generate(
        self,
        prompt: Prompt,
        *,
        max_tokens: int = 100,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float = 1.0,
        seed: int = 0,
    ) -> str:
        """The continuation of a prompt, with no chat template. The options are those of `stream`.

        Examples
        --------
        >>> model = wb.text.LanguageModel.load("HuggingFaceTB/SmolLM2-135M-Instruct")
        >>> greedy = model.generate("the flight was", max_tokens=5, temperature=0)
        >>> greedy == model.generate("the flight was", max_tokens=5, top_k=1)
        True
        """
        pieces = self.stream(
            prompt,
            max_tokens=max_tokens,
            temperature=temperature,
            top_k=top_k,
            top_p=top_p,
            seed=seed,
        )
        with native.showing_progress("Generating"):
            return "".join(pieces)

    def chat(
        self,
        messages: Messages,
        *,
        max_tokens: int = 100,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float = 1.0,
        seed: int = 0,
    ) -> str:
        """The assistant's reply, through the chat template. The options are those of `stream`.

        Parameters
        ----------
        messages : str, or list of dict
            What the user says, or dicts with a ``"role"`` and a ``"content"``.

        Examples
        --------
        >>> model = wb.text.LanguageModel.load("HuggingFaceTB/SmolLM2-135M-Instruct")
        >>> messages = [{"role": "user", "content": "Why was the flight late?"}]
        >>> messages.append({"role": "assistant", "content": model.chat(messages, max_tokens=5)})
        """
        prompt = self._tokenizer.encode_chat(messages)
        return self.generate(
            prompt,
            max_tokens=max_tokens,
            temperature=temperature,
            top_k=top_k,
            top_p=top_p,
            seed=seed,
        )

    def log_probabilities(self, text: Prompt) -> Tensor:
        """The natural logarithm of each token's probability, given those before it.

        The first token has none before it, and gets NaN. A text longer than the context is scored
        in stretches, each of which starts afresh from the last token of the one before.

        Parameters
        ----------
        text : str, or list of int

        Examples
        --------
        >>> model = wb.text.LanguageModel.load("HuggingFaceTB/SmolLM2-135M-Instruct")
        >>> (model.log_probabilities("the flight was late") < 0).tolist()
        [False, True, True, True]
        """
        tokens = self._tokens(text)
        first = np.full(min(1, len(tokens)), np.nan, np.float32)
        return tensor(np.concatenate([first, *(part for _, part in self._score([tokens], 1))]))

    def perplexity(self, text: Prompt) -> float:
        """How surprising a text is: as if each token were a fair draw among this many.

        It is the exponential of minus the mean of `log_probabilities`, and NaN for a text of fewer
        than two tokens.

        Parameters
        ----------
        text : str, or list of int

        Examples
        --------
        >>> model = wb.text.LanguageModel.load("HuggingFaceTB/SmolLM2-135M-Instruct")
        >>> model.perplexity("the flight was late") > 1, model.perplexity("the")
        (True, nan)
        """
        return float(self._perplexities([self._tokens(text)], 1)[0])

    def perplexities(self, texts: Iterable[str | None]) -> Tensor:
        """The `perplexity` of each text, as float64. For short texts it is far faster than a loop.

        Parameters
        ----------
        texts : list of str, or Column
            A missing text gets NaN.

        Examples
        --------
        >>> model = wb.text.LanguageModel.load("HuggingFaceTB/SmolLM2-135M-Instruct")
        >>> model.perplexities(["the flight was late", "the", None]).isnan().tolist()
        [False, True, True]
        """
        present, places = distinct(many_texts(texts))
        found = self._perplexities(encoded(present, self._tokenizer._encode_all), len(present))
        return tensor(np.append(found, np.nan)[places])

    def inspect(self, prompt: Prompt, *, beside: "LanguageModel | None" = None) -> Inspection:
        """The tokens of a short text, the odds of the next after each, and what each attends to.

        Parameters
        ----------
        prompt : str, or list of int
            At most 128 tokens.
        beside : LanguageModel, optional
            Another model with the same vocabulary, such as this one in int8, to compare odds with.

        Examples
        --------
        >>> model = wb.text.LanguageModel.load("HuggingFaceTB/SmolLM2-135M-Instruct")
        >>> model.inspect("the flight was late")
        Inspection(4 tokens)
        """
        tokens, models = self._fitting(prompt), [self]
        if len(tokens) > _MOST_INSPECTED:
            raise InvalidValueError(
                f"inspect takes at most {_MOST_INSPECTED} tokens, not {len(tokens):,}; "
                "use log_probabilities and attention for a longer text"
            )
        if beside is not None:
            models.append(instance_of("beside", beside, LanguageModel, "LanguageModel.load(...)"))
            if beside._vocabulary() != self._vocabulary():
                raise InvalidValueError("beside must be a model with the same vocabulary")
        readings = [model._reading(tokens) for model in models]
        attention = self.attention(tokens).mean(axis=1)
        return Inspection(self._source.name, self._tokenizer, tokens, readings, attention)

    def _vocabulary(self) -> tuple[int, dict[str, int]]:
        return self._network.vocabulary, self._tokenizer._inner.get_vocab()

    def _reading(self, tokens: list[int]) -> Reading:
        log_odds = self.logits(tokens).log_softmax()
        return Reading(self._network.format, self.nbytes, self.perplexity(tokens), log_odds)

    def _tokens(self, prompt: Prompt, *, is_sequel: bool = False) -> list[int]:
        if isinstance(prompt, str):
            encode = self._tokenizer._encode_sequel if is_sequel else self._tokenizer.encode
            return encode(one_text("the prompt", prompt))
        if prompt is None or isinstance(prompt, bytes | float):
            raise InvalidTypeError(
                f"the prompt must be text or a list of tokens, not {type(prompt).__name__}"
            )
        return token_list(prompt, self._network.vocabulary)

    def _fitting(self, prompt: Prompt, earlier: int = 0) -> list[int]:
        """The tokens of a prompt that follows `earlier` others, if it can be read."""
        tokens = self._tokens(prompt, is_sequel=earlier > 0)
        if not tokens:
            raise InvalidValueError("the prompt is empty, but it needs at least one token")
        if earlier + len(tokens) > self.context_length:
            cached = f" after the cache's {earlier:,}" if earlier else ""
            raise InvalidValueError(
                f"the prompt has {len(tokens):,} tokens{cached}, "
                f"but the model's context holds {self.context_length:,}; shorten it"
            )
        return tokens

    def _logits(self, tokens: list[int], cache: Handle) -> Tensor:
        out = _result((len(tokens), self._network.vocabulary))
        with native.as_step(0, 0):
            native.call(
                lib.wb_decoder_logits, self._network.handle, tokens, len(tokens), cache, out.handle
            )
        return Tensor(out)

    def _continue(self, prompt: list[int], most: int, sampling: Handle) -> Iterator[int]:
        cache, drawn, unread = self.cache(), ffi.new("int64_t *"), prompt
        model, room = self._network.handle, self.context_length - len(prompt) + 1
        for step in range(min(most, room)):
            with native.as_step(step, most):
                native.call(
                    lib.wb_decoder_step, model, unread, len(unread), cache._handle, sampling, drawn
                )
            if drawn[0] in self._end_tokens:
                return
            unread = [drawn[0]]
            yield drawn[0]
        if room < most:
            warn(f"the text stops because the model's context of {self.context_length:,} is full")

    def _score(
        self, sequences: Iterable[list[int]], count: int
    ) -> Iterator[tuple[int, NDArray[np.float32]]]:
        """For each stretch, its sequence's number and the scores of its tokens after the first."""
        stride = max(1, self.context_length - 1)
        stretches = (
            (number, tokens[first : first + stride + 1])
            for number, tokens in enumerate(sequences)
            for first in range(0, len(tokens) - 1, stride)
        )
        for numbers, batch in in_batches(stretches):
            ends = np.cumsum([len(tokens) for tokens in batch])
            with native.as_step(numbers[0], count):
                scores = run_batch(
                    lib.wb_decoder_score, self._network, batch, shape=(int(ends[-1]),)
                )
            for number, part in zip(numbers, np.split(scores, ends[:-1]), strict=True):
                yield number, part[:-1]

    def _perplexities(self, sequences: Iterable[list[int]], count: int) -> NDArray[np.float64]:
        totals, scored = np.zeros(count), np.zeros(count)
        with native.showing_progress("Scoring"):
            for number, scores in self._score(sequences, count):
                totals[number] += scores.sum(dtype=np.float64)
                scored[number] += len(scores)
        return (-tensor(totals) / tensor(scored)).exp().numpy()

"""Pretrained transformers, run in the C core: sentence embeddings and small language models.

Loading a model needs the ``text`` extra. Nothing is downloaded until a model is named.
"""

from workbench.text._cache import Cache
from workbench.text._encoder import Encoder
from workbench.text._inspection import Inspection
from workbench.text._language_model import LanguageModel
from workbench.text._tokenizer import Tokenizer

__all__ = ["Cache", "Encoder", "Inspection", "LanguageModel", "Tokenizer"]

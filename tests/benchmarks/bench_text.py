"""SmolLM2-135M-Instruct and all-MiniLM-L6-v2, beside transformers and llama.cpp.

``python -m tests.benchmarks.bench_text`` gives the peak memory of whole processes instead.
"""

import re
import shutil
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pydoc_data.topics import topics

import numpy as np

from tests.benchmarks import in_llama_cpp
from tests.benchmarks.harness import OURS, Workload, peak_since_reset
from tests.text.tiny import DECODER, ENCODER

# Counting leaves no near ties for rounding to decide, so every contender writes the same text.
SHORT_PROMPT = "1, 2, 3, 4, 5,"
LONG_PROMPT = ", ".join(map(str, range(1, 125))) + ","


def sentences(count):
    """Distinct ones of all lengths, from the manual that comes with Python."""
    prose = " ".join(" ".join(topics.values()).split())
    found = dict.fromkeys(re.findall(r"(?<=\. )[A-Z][^.]{20,400}\.(?= )", prose))
    return list(found)[:count]


def as_numbers(text):
    return np.frombuffer(text.encode(), np.uint8)


def our_generation(prompt, count, quantize):
    import workbench as wb

    model = wb.text.LanguageModel.load(DECODER, quantize=quantize)
    return lambda: model.generate(prompt, max_tokens=count, temperature=0), as_numbers


def transformers_generation(prompt, count):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(DECODER, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(DECODER)

    @torch.inference_mode()
    def work():
        inputs = tokenizer(prompt, return_tensors="pt")
        tokens = model.generate(**inputs, max_new_tokens=count, do_sample=False)
        return tokenizer.decode(tokens[0, inputs["input_ids"].shape[1] :])

    return work, as_numbers


def llama_cpp_generation(prompt, count):
    from workbench._native import runtime

    complete = in_llama_cpp.serve(DECODER, runtime.threads())
    options = {"n_predict": count, "temperature": 0, "samplers": ["top_k"], "top_k": 1}
    return lambda: complete(prompt=prompt, **options), as_numbers


def generation(name, title, prompt, count):
    contenders = {
        OURS: partial(our_generation, prompt, count, "int8"),
        "workbench, unquantized": partial(our_generation, prompt, count, None),
        "transformers, float32": partial(transformers_generation, prompt, count),
    }
    if shutil.which("llama-server"):
        contenders["llama.cpp, Q8_0"] = partial(llama_cpp_generation, prompt, count)
    Workload(name, title, contenders, repeats=2)


def our_embedding():
    import workbench as wb

    encoder, texts = wb.text.Encoder.load(ENCODER), sentences(1000)
    return lambda: encoder.embed(texts), np.asarray


def their_embedding(batch_size):
    from sentence_transformers import SentenceTransformer

    encoder, texts = SentenceTransformer(ENCODER, device="cpu"), sentences(1000)
    return lambda: encoder.encode(texts, batch_size=batch_size), np.asarray


generation("text-decode", "128 greedy tokens after a prompt of 14, in INT8", SHORT_PROMPT, 128)
generation("text-prompt", "the first token after a prompt of 511, in INT8", LONG_PROMPT, 1)
Workload(
    "text-embed",
    "1,000 sentences, in float32",
    {OURS: our_embedding}
    | {f"transformers, {size} a batch": partial(their_embedding, size) for size in (32, 64)},
    tolerance=1e-5,
    repeats=2,
)


def peak_of(prepare):
    prepare()[0]()
    return peak_since_reset()


if __name__ == "__main__":
    for title, prepare in {
        "Embedding, workbench": our_embedding,
        "Embedding, transformers": partial(their_embedding, 32),
        "Decoding, workbench in INT8": partial(our_generation, SHORT_PROMPT, 128, "int8"),
        "Decoding, workbench": partial(our_generation, SHORT_PROMPT, 128, None),
        "Decoding, transformers": partial(transformers_generation, SHORT_PROMPT, 128),
    }.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            print(f"{title:<30}{process.submit(peak_of, prepare).result() / 1e6:6.0f} MB")

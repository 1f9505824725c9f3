"""A Llama model in llama.cpp at Q8_0, for those who have its programs on their PATH."""

import http.client
import json
import socket
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from multiprocessing.util import Finalize
from pathlib import Path

HOST = "127.0.0.1"
START_SECONDS = 60


def _describe(writer, config, tokenizer):
    import gguf

    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_block_count(config.num_hidden_layers)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    pieces = json.loads(tokenizer.backend_tokenizer.to_str())["model"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(pieces["vocab"], key=pieces["vocab"].get))
    writer.add_token_merges([" ".join(pair) for pair in pieces["merges"]])
    writer.add_eos_token_id(config.eos_token_id)


def write_gguf(name, path):
    import gguf
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    config, q8_0 = model.config, gguf.GGMLQuantizationType.Q8_0
    writer = gguf.GGUFWriter(path, "llama")
    _describe(writer, config, AutoTokenizer.from_pretrained(name))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for key, parameter in model.named_parameters():
        array, theirs = parameter.detach().numpy(), names.get_name(key, try_suffixes=[".weight"])
        if "q_proj" in key or "k_proj" in key:
            # llama.cpp rotates neighbouring items, not items that are half a head apart.
            halves = array.reshape(-1, 2, config.head_dim // 2, array.shape[1])
            array = halves.swapaxes(1, 2).reshape(array.shape)
        if array.ndim == 1:
            writer.add_tensor(theirs, array)
        else:
            writer.add_tensor(theirs, gguf.quantize(array, q8_0), raw_dtype=q8_0)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def gguf_file(name):
    """It is made once, and kept among the temporary files."""
    path = Path(tempfile.gettempdir()) / f"workbench-benchmark-{Path(name).name}-q8_0.gguf"
    if not path.exists():
        write_gguf(name, path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return path


def serve(name, threads):
    """Start a server for this process's life, and give a function that asks it for a completion."""
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    command = ["llama-server", "--model", gguf_file(name), "--host", HOST, "--port", str(port)]
    command += ["--threads", str(threads), "--parallel", "1", "--ctx-size", "1024"]
    # It is fastest without its BLAS back end.
    command += ["--cache-ram", "0", "--device", "none", "--flash-attn", "on"]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    Finalize(None, server.terminate, exitpriority=0)

    def complete(**request):
        with closing(http.client.HTTPConnection(HOST, port)) as connection:
            connection.request("POST", "/completion", json.dumps(request | {"cache_prompt": False}))
            return json.load(connection.getresponse())["content"]

    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(ConnectionError, KeyError):
            complete(prompt="Ready?", n_predict=1)
            return complete
        time.sleep(0.1)
    raise RuntimeError("llama-server did not start")

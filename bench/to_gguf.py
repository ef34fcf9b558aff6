"""Downloads SmolLM2-135M-Instruct from its makers, and writes it as the GGUF file that llama.cpp's server reads.

usage: python bench/to_gguf.py FILE

It is for the test of `ask` against a real server. Needs the packages gguf and huggingface_hub.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy
from huggingface_hub import snapshot_download

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    files = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    folder = Path(snapshot_download(MODEL, allow_patterns=files))
    config, tokenizer = (json.loads((folder / it).read_text()) for it in files[:2])
    layers, heads, shared = (
        config[f"num_{it}"] for it in ("hidden_layers", "attention_heads", "key_value_heads")
    )

    writer = gguf.GGUFWriter(sys.argv[1], "llama")
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(shared)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    vocabulary = tokenizer["model"]["vocab"]
    special = {it["id"] for it in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types(
        [kinds.CONTROL if it in special else kinds.NORMAL for it in range(len(vocabulary))]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)

    stored = (folder / files[3]).read_bytes()
    start = 8 + int.from_bytes(stored[:8], "little")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, entry in json.loads(stored[8:start]).items():
        if name == "__metadata__":
            continue
        first, last = entry["data_offsets"]
        # A bfloat16 is the upper half of a float32.
        halves = numpy.frombuffer(stored[start + first : start + last], numpy.uint16)
        tensor = (halves.astype(numpy.uint32) << 16).view(numpy.float32).reshape(entry["shape"])
        count = {"q_proj": heads, "k_proj": shared}.get(name.split(".")[-2])
        if count:
            # Transformers rotates each head's two halves, and llama.cpp its neighbouring pairs.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        known = names.get_name(name, try_suffixes=(".weight",))
        assert known, name
        writer.add_tensor(known, tensor.astype(numpy.float16) if tensor.ndim > 1 else tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()

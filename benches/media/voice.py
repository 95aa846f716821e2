"""faster-whisper's side of the benchmark: `convert WEIGHTS MODEL`, or `transcribe MODEL NOTE`."""

import json
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

from faster_whisper import WhisperModel


def set_linear(spec: SimpleNamespace, module: SimpleNamespace, **_: object) -> None:
    spec.weight = module.weight
    if module.bias is not None:
        spec.bias = module.bias


def convert(weights: Path, model: Path) -> None:
    """CTranslate2's own converter, given the weights in the shape of a PyTorch model, which it would need 2 GB for."""
    from ctranslate2.converters.transformers import WhisperLoader
    from safetensors.numpy import load_file

    root = SimpleNamespace()
    for name, tensor in load_file(weights / "model.safetensors").items():
        *path, leaf = name.split(".")
        node = root
        for part in path:
            node = vars(node).setdefault(part, SimpleNamespace(bias=None))
        setattr(node, leaf, tensor)
    root.config = SimpleNamespace(**json.loads((weights / "config.json").read_text()))
    root.proj_out = root.model.decoder.embed_tokens
    for half in (root.model.encoder, root.model.decoder):
        half.layers = [getattr(half.layers, str(index)) for index in range(len(vars(half.layers)) - 1)]
    loader = WhisperLoader()
    loader.set_linear = set_linear
    spec = loader.get_model_spec(root)

    tokenizer = json.loads((weights / "tokenizer.json").read_text())
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    spec.register_vocabulary(sorted(ids, key=ids.get))
    spec.config.suppress_ids = root.config.suppress_tokens
    spec.config.suppress_ids_begin = root.config.begin_suppress_tokens
    spec.config.lang_ids = list(range(ids["<|en|>"], ids["<|translate|>"]))
    spec.validate()
    spec.optimize(quantization="int8")
    model.mkdir()
    spec.save(str(model))
    shutil.copy(weights / "tokenizer.json", model)


def transcribe(model: str, note: str) -> str:
    """With its quickest settings that still find the language."""
    whisper = WhisperModel(model, device="cpu", compute_type="int8", cpu_threads=min(4, os.cpu_count() or 1))
    segments, _ = whisper.transcribe(note, beam_size=1, without_timestamps=True)
    return "".join(segment.text for segment in segments)


if __name__ == "__main__":
    if sys.argv[1] == "convert":
        convert(Path(sys.argv[2]), Path(sys.argv[3]))
    else:
        sys.stdout.write(transcribe(sys.argv[2], sys.argv[3]))

"""Words per second on raw text, beside transformers' token-classification pipeline on PyTorch and on ONNX Runtime.

All candidates run one model. It also scores that model on MiniHAREM: in float32, as our int8 export, and after
ONNX Runtime's own quantisation.
"""

import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import keras_ner  # isort: skip (first, to turn ONNX Runtime's telemetry off)
import numpy as np
import onnx
import onnxruntime
import torch
from measuring import keep
from onnxruntime.quantization import quantize_dynamic
from tagger import saved_tagger
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline
from transformers.modeling_outputs import TokenClassifierOutput

TURNS = 3  # the texts are tagged in parts, by turns, so that a slow moment of the machine falls on all


def peer_pipeline(tagger: keras_ner.Tagger, export: Path, session: Any = None) -> Callable[[list[str]], Any]:
    """With the `tagger`'s windows, the weights of its `export`, and the encoder's own tokenizer."""
    config = tagger.settings
    model = AutoModelForTokenClassification.from_pretrained(export).eval()

    def on_onnx_runtime(input_ids: Any, attention_mask: Any) -> Any:
        (logits,) = session.run(None, {"input_ids": input_ids.numpy(), "attention_mask": attention_mask.numpy()})
        return TokenClassifierOutput(logits=torch.from_numpy(logits))

    if session:
        model.forward = on_onnx_runtime
    tokenizer = AutoTokenizer.from_pretrained(saved_tagger() / "encoder", model_max_length=config.window)
    overlap = config.window - 2 - config.stride
    options = {"aggregation_strategy": "first", "stride": overlap, "batch_size": config.batch_size}
    return pipeline("token-classification", model=model, tokenizer=tokenizer, device=torch.device("cpu"), **options)


def peer_int8_session(export: Path, folder: Path) -> Any:
    """PyTorch's export, quantised by ONNX Runtime with its defaults, and run with all its optimisations."""
    model = AutoModelForTokenClassification.from_pretrained(export, attn_implementation="eager").eval()
    example = (torch.ones((2, 9), dtype=torch.long), torch.ones((2, 9), dtype=torch.long))
    names = ["input_ids", "attention_mask"]
    sizes = {name: {0: "windows", 1: "pieces"} for name in names}
    torch.onnx.export(model, example, folder / "peer.onnx", input_names=names, dynamic_shapes=sizes)
    graph = onnx.load(folder / "peer.onnx")
    del graph.graph.value_info[:]  # the quantiser's own shapes would clash with them
    quantize_dynamic(graph, folder / "peer-int8.onnx")
    return onnxruntime.InferenceSession(folder / "peer-int8.onnx")


def with_session(exported: keras_ner.Tagger, session: Any) -> keras_ner.Tagger:
    """Our windows and decoding around the peer's `session`, so that only the quantisation differs."""

    def run(outputs: None, inputs: Mapping[str, np.ndarray]) -> Any:
        ids, mask = (inputs[name].astype(np.int64) for name in ("pieces", "mask"))
        return session.run(outputs, {"input_ids": ids, "attention_mask": mask})

    trained: Any = exported._trained
    return keras_ner.Tagger(replace(trained, model=SimpleNamespace(run=run)))


def words_per_second(candidates: Mapping[str, Callable[[list[str]], Any]], documents: Sequence[Any]) -> dict[str, int]:
    texts = [document.text for document in documents]
    words = sum(len(document.tokens) for document in keras_ner.read(texts))
    seconds = dict.fromkeys(candidates, 0.0)
    for candidate in candidates.values():
        candidate(texts[:1])  # warms up. Compiling for the other shapes counts
    for turn in range(TURNS):
        for name, candidate in candidates.items():
            started = time.perf_counter()
            candidate(texts[turn::TURNS])
            seconds[name] += time.perf_counter() - started
    return {"words": words} | {name: round(words / spent) for name, spent in seconds.items()}


def main(folder: Path) -> None:
    tagger = keras_ner.load(saved_tagger())
    keras_ner.export(tagger, out=folder / "transformers")
    keras_ner.export(tagger, out=folder / "float32", format="onnx")
    keras_ner.export(tagger, out=folder / "int8", format="onnx", int8=True)
    int8 = keras_ner.load(folder / "int8")
    session = peer_int8_session(folder / "transformers", folder)
    candidates = {
        "Keras": tagger.predict,
        "ONNX float32": keras_ner.load(folder / "float32").predict,
        "ONNX int8": int8.predict,
        "pipeline on PyTorch": peer_pipeline(tagger, folder / "transformers"),
        "pipeline on ONNX Runtime's int8": peer_pipeline(tagger, folder / "transformers", session),
    }
    documents = keras_ner.read("mini-harem-xml")
    sentences = keras_ner.read("lener-br/test")
    figures: dict[str, Any] = {
        "documents": words_per_second(candidates, documents[::5]),
        "sentences": words_per_second(candidates, sentences[::7]),
    }
    names = ["float32", "int8", "ONNX Runtime's int8"]
    scores = keras_ner.evaluate("mini-harem", tagger, int8, with_session(int8, session), names=names)
    figures["F1"] = {system.name: round(100 * system.f1, 2) for system in scores.systems}
    figures["differences in F1"] = scores.as_dict()["differences"]
    keep(__file__, figures)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))

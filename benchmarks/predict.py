"""Words per second on MiniHAREM's raw text, beside transformers' token-classification pipeline on PyTorch.

Both run one model: XLM-RoBERTa base after two updates, since speed does not depend on the weights.
"""

import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
from measuring import keep
from safetensors.torch import load_file
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

import keras_ner
from keras_ner.corpus.tags import tag_set
from keras_ner.settings import XLM_R, Config

TURNS = 4  # the corpus is tagged in parts, by turns, so that a slow moment of the machine falls on both


def their_pipeline(folder: Path, labels: Sequence[str], config: Config) -> Callable[[list[str]], Any]:
    names = dict(enumerate(tag_set(labels)))
    model = AutoModelForTokenClassification.from_pretrained(folder / "encoder", id2label=names).eval()
    head = load_file(folder / "weights.safetensors")
    model.classifier.load_state_dict({"weight": head["head.0"].T, "bias": head["head.1"]})
    tokenizer = AutoTokenizer.from_pretrained(folder / "encoder", model_max_length=config.window)
    overlap = config.window - 2 - config.stride
    options = {"aggregation_strategy": "first", "stride": overlap, "batch_size": config.batch_size}
    return pipeline("token-classification", model=model, tokenizer=tokenizer, device=torch.device("cpu"), **options)


if __name__ == "__main__":
    documents = keras_ner.read("mini-harem-xml")
    texts, words = [document.text for document in documents], sum(len(document.tokens) for document in documents)
    one_of_each = {entity.label: entity.text or "" for document in documents for entity in document.entities}
    examples = [(text, {"entities": [(0, len(text), label)]}) for label, text in one_of_each.items()]
    with tempfile.TemporaryDirectory() as folder:
        ours = keras_ner.train(examples, out=folder, encoder=XLM_R, epochs=1, batch_size=8, validation_share=0)
        candidates = {
            "keras_ner": ours.predict,
            "transformers": their_pipeline(Path(folder), ours.labels, ours.settings),
        }
    seconds = dict.fromkeys(candidates, 0.0)
    for turn, part in enumerate([texts[:2], *(texts[start::TURNS] for start in range(TURNS))]):
        for name, candidate in candidates.items():
            started = time.perf_counter()
            candidate(part)
            seconds[name] += (time.perf_counter() - started) * (turn > 0)  # the first turn warms up
    rates = {f"{name}, words per second": round(words / spent) for name, spent in seconds.items()}
    keep(__file__, {"words": words, **rates, "speed-up": round(seconds["transformers"] / seconds["keras_ner"], 2)})

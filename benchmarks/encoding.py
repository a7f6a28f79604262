"""Encoding MiniHAREM's windows with multilingual BERT, beside transformers on PyTorch: speed and agreement."""

from typing import Any

import numpy as np
import torch
from measuring import keep, median_seconds
from transformers import BertModel

from keras_ner.encoding.frozen_vectors import BATCH_SIZE, KEPT_LAYERS, last_layers_model
from keras_ner.encoding.pieces import PieceTokenizer
from keras_ner.encoding.source import resolve_encoder
from keras_ner.encoding.windows import Windowing
from keras_ner.experiments.harem import Harem
from keras_ner.settings import BERT_ML

WINDOWS = 48  # spread evenly over the corpus


def transformers_states(model: Any, ids: np.ndarray, mask: np.ndarray) -> np.ndarray:
    with torch.inference_mode():
        output = model(torch.tensor(ids), attention_mask=torch.tensor(mask), output_hidden_states=True)
        return torch.stack(output.hidden_states[-KEPT_LAYERS:], dim=1).numpy()


def difference(first: np.ndarray, second: np.ndarray) -> dict[str, float]:
    errors = np.abs(first - second)
    return {
        "largest": float(f"{errors.max():.1e}"),
        "mean": float(f"{errors.mean():.1e}"),
        "values over 1e-4": int((errors > 1e-4).sum()),
        "values": errors.size,
    }


def main() -> None:
    source = resolve_encoder(BERT_ML)
    folder = source.fetch()
    tokenizer, windowing = PieceTokenizer(folder), Windowing(size=128, stride=64)
    documents = [tokenizer.split(document.words) for document in Harem().test()]
    windows = np.array([window for pieces in documents for window in windowing.cut(pieces.ids, tokenizer.pad_id)])
    ids = windows[np.linspace(0, len(windows) - 1, WINDOWS, dtype=int)].astype(np.int32)
    batches = [(batch, batch != tokenizer.pad_id) for batch in np.split(ids, WINDOWS // BATCH_SIZE)]
    ours, theirs = last_layers_model(source, windowing.size), BertModel.from_pretrained(folder)

    seconds = median_seconds(
        {
            "keras_ner": lambda: ours.predict_on_batch(list(batches[0])),
            "transformers": lambda: transformers_states(theirs, *batches[0]),
        },
        rounds=7,
    )
    our_states = np.concatenate([ours.predict_on_batch(list(batch)) for batch in batches])
    their_states = np.concatenate([transformers_states(theirs, *batch) for batch in batches])
    # The same model in float64 shows how much of a difference is float32's rounding.
    precise_states = np.concatenate([transformers_states(theirs.double(), *batch) for batch in batches])
    figures = {
        "windows per second": {name: round(BATCH_SIZE / taken, 1) for name, taken in seconds.items()},
        "speed-up over transformers": round(seconds["transformers"] / seconds["keras_ner"], 2),
        "keras_ner against transformers": difference(our_states, their_states),
        "keras_ner against float64": difference(our_states, precise_states),
        "transformers against float64": difference(their_states, precise_states),
    }
    keep(__file__, figures)


if __name__ == "__main__":
    main()

"""One training step of the BiLSTM (forward, backward and Adam) beside stock Keras and PyTorch."""

from collections.abc import Callable
from dataclasses import replace
from unittest import mock

import numpy as np
import torch
from measuring import keep, median_seconds

from keras_ner.layers import bilstm
from keras_ner.layers.backend import configure, has_gpu
from keras_ner.models.bilstm import build_model, compile_model
from keras_ner.settings import ALL_FEATURES, BiLSTMConfig

CONFIG = BiLSTMConfig()
CLASSES, VOCABULARY_SIZES, LISTS = 25, [31, 9, 9], 9
DEVICE = "cuda" if has_gpu() else "cpu"


def keras_step(vectors: np.ndarray, features: np.ndarray | None, tags: np.ndarray, stock: bool) -> Callable[[], object]:
    """The tagger's own model. With `stock`, its layer hands over to `Bidirectional(LSTM)`, as on a GPU."""
    config = CONFIG if features is None else replace(CONFIG, features=ALL_FEATURES)
    model = build_model(config, vectors.shape[-1], CLASSES, VOCABULARY_SIZES, LISTS)
    compile_model(model, config)
    inputs = [vectors] if features is None else [vectors, features]
    with mock.patch.object(bilstm, "_prefers_stock_layer", return_value=stock):
        model.train_on_batch(inputs, tags)  # traces the step
    return lambda: model.train_on_batch(inputs, tags)


def pytorch_step(vectors: np.ndarray, features: np.ndarray | None, tags: np.ndarray) -> Callable[[], object]:
    nn = torch.nn
    tables = nn.ModuleList(nn.Embedding(size, CONFIG.feature_size) for size in VOCABULARY_SIZES)
    width = vectors.shape[-1] + (0 if features is None else len(tables) * CONFIG.feature_size + LISTS)
    lstm = nn.LSTM(width, CONFIG.units, bidirectional=True, batch_first=True)
    head = nn.Sequential(nn.Dropout(CONFIG.dropout), nn.Linear(2 * CONFIG.units, CLASSES))
    optimizer = torch.optim.Adam(nn.ModuleList([tables, lstm, head]).to(DEVICE).parameters(), fused=True)

    def step() -> float:
        inputs = torch.from_numpy(vectors).to(DEVICE)
        if features is not None:
            numbers = torch.from_numpy(features).to(DEVICE).long()
            embedded = [table(numbers[..., index]) for index, table in enumerate(tables)]
            inputs = torch.cat([inputs, *embedded, nn.functional.one_hot(numbers[..., -1], LISTS)], dim=-1)
        optimizer.zero_grad()
        logits = head(lstm(inputs)[0])
        loss = nn.functional.cross_entropy(logits.flatten(0, 1), torch.from_numpy(tags).to(DEVICE).flatten())
        loss.backward()
        optimizer.step()
        return loss.item()  # waits for a GPU

    return step


def measure(width: int, with_features: bool) -> dict[str, float]:
    random, shape = np.random.default_rng(0), (CONFIG.batch_size, CONFIG.window)
    vectors = random.normal(size=(*shape, width)).astype(np.float32)
    features = random.integers(9, size=(*shape, 4), dtype=np.int32) if with_features else None
    tags = random.integers(CLASSES, size=shape)
    candidates = {
        "keras_ner": keras_step(vectors, features, tags, stock=False),
        "stock Keras": keras_step(vectors, features, tags, stock=True),
        "PyTorch": pytorch_step(vectors, features, tags),
    }
    seconds = median_seconds(candidates, rounds=5)
    ratios = {f"speed-up over {peer}": round(seconds[peer] / seconds["keras_ner"], 2) for peer in list(seconds)[1:]}
    return seconds | ratios


if __name__ == "__main__":
    configure()
    cases = [(width, with_features) for width in (3072, 768) for with_features in (False, True)]
    keep(__file__, {f"{width}{' + features' * features}": measure(width, features) for width, features in cases})

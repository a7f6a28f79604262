"""The GPU paths at the real sizes: whether they are right, and how fast they are beside PyTorch and transformers.

Name the backend, as in `KERAS_BACKEND=jax python benchmarks/gpu.py`. No model is downloaded. The encoder has
BERTimbau's sizes, random weights, and a vocabulary that is learnt from the corpus, so it gives times and no scores.
"""

import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import keras_ner.layers  # isort: skip (first, to set the backend up)
import bilstm_step
import fine_tuning_step
import keras
import numpy as np
import torch
from measuring import keep, median_seconds
from transformers import BertConfig, BertModel, BertTokenizer, pipeline

from keras_ner.layers import BertEncoder, BiLSTM
from keras_ner.layers.backend import configure, fastest_policy, has_gpu
from keras_ner.settings import SHORT_RECIPE, FineTuneConfig

ARCHITECTURE = BertConfig(vocab_size=29_794)  # the other sizes are BERT base's
TRAININGS: dict[str, dict[str, Any]] = {
    "Silva's BiLSTM with features": {"model": "bilstm", "preset": "silva", "features": "orthographic,lexical"},
    "Silva's fine-tuner": {"model": "bert", "preset": "silva"},
    "the default fine-tuner": {"model": "bert"},
}


def write_encoder(folder: Path) -> None:
    texts = [document.text for document in keras_ner.read("first-harem")]
    BertTokenizer(do_lower_case=False).train_new_from_iterator(texts, ARCHITECTURE.vocab_size).save_pretrained(folder)
    torch.manual_seed(0)
    BertModel(ARCHITECTURE).save_pretrained(folder)


def relative_error(values: Any, reference: torch.Tensor) -> float:
    """In float32 it is about 1e-6, and with TF32 above 1e-4."""
    expected = reference.detach().numpy()
    error = np.linalg.norm(keras.ops.convert_to_numpy(values) - expected) / np.linalg.norm(expected)
    return float(f"{error:.1e}")


def encoder_error(folder: Path) -> float:
    """Of the last layer, against transformers in float64 on the CPU."""
    ids = np.random.default_rng(0).integers(5, ARCHITECTURE.vocab_size, (2, 128))
    mask = np.arange(128) < np.array([[128], [40]])
    reference = BertModel.from_pretrained(folder).double()(torch.from_numpy(ids), torch.from_numpy(mask))
    return relative_error(BertEncoder.from_pretrained(folder)(ids, mask)[-1], reference.last_hidden_state)


def bilstm_error(lengths: list[int]) -> float:
    """On sequences of these `lengths`, against PyTorch's LSTM in float64 on the CPU."""
    steps, width, units = 128, 3072, 512
    vectors = np.random.default_rng(0).normal(size=(len(lengths), steps, width)).astype(np.float32)
    mask = np.arange(steps) < np.array(lengths)[:, None]
    layer = BiLSTM(units)
    states = layer(vectors, mask=None if mask.all() else keras.ops.convert_to_tensor(mask))

    peer = torch.nn.LSTM(width, units, bidirectional=True, batch_first=True).double()
    weights = []
    for lstm in (layer.stock.forward_layer, layer.stock.backward_layer):
        kernel, recurrent_kernel, bias = lstm.get_weights()
        weights += [kernel.T, recurrent_kernel.T, bias, 0 * bias]
    for parameter, values in zip(peer.parameters(), weights, strict=True):
        parameter.data = torch.from_numpy(values).double()
    packed = torch.nn.utils.rnn.pack_padded_sequence(torch.from_numpy(vectors).double(), lengths, batch_first=True)
    reference, _ = torch.nn.utils.rnn.pad_packed_sequence(peer(packed)[0], batch_first=True)
    return relative_error(states, reference)


def training(folder: Path, settings: dict[str, Any]) -> tuple[keras_ner.Tagger, dict[str, float]]:
    """Three epochs on First HAREM, as a user trains. The first epoch includes compiling."""
    started = time.perf_counter()
    tagger = keras_ner.train("first-harem", encoder=folder, epochs=3, **settings)
    seconds = time.perf_counter() - started
    first, _, third = tagger.history
    return tagger, {
        "seconds in all": round(seconds, 1),
        "first epoch": round(first["seconds"], 1),
        "third epoch": round(third["seconds"], 1),
        "first loss": round(first["loss"], 3),
        "third loss": round(third["loss"], 3),
    }


def tagging(tagger: keras_ner.Tagger, folder: Path) -> dict[str, float]:
    """Words per second on MiniHAREM, with the same weights, windows and batches as the pipeline."""
    keras_ner.export(tagger, out=folder)
    config = tagger.settings
    options = {"stride": config.window - 2 - config.stride, "batch_size": config.batch_size}
    peer = pipeline("token-classification", str(folder), aggregation_strategy="first", **options)
    peer.tokenizer.model_max_length = config.window
    texts = [document.text for document in keras_ner.read("mini-harem-xml")]
    words = sum(len(document.tokens) for document in keras_ner.read(texts))
    candidates = {"keras_ner": lambda: tagger.predict(texts), "pipeline": lambda: peer(texts)}
    seconds = median_seconds(candidates, rounds=3, warm_up=1)
    return {name: round(words / spent) for name, spent in seconds.items()}


def main(folder: Path) -> None:
    os.environ["KERAS_NER_CACHE"] = str(folder / "cache")
    encoder = folder / "encoder"
    write_encoder(encoder)
    configure()
    figures: dict[str, Any] = {}
    figures["relative error"] = {
        "encoder": encoder_error(encoder),
        "BiLSTM": bilstm_error([128, 128]),
        "BiLSTM with padding": bilstm_error([128, 40]),
    }
    short = replace(SHORT_RECIPE, encoder=str(encoder))
    thesis = FineTuneConfig(encoder=str(encoder), accumulation=1)
    figures["seconds a step"] = {
        "BiLSTM with features": bilstm_step.measure(3072, with_features=True),
        "the default fine-tuner": fine_tuning_step.measure(short, fastest_policy(), rounds=15),
        "Silva's fine-tuner": fine_tuning_step.measure(thesis, fastest_policy(), rounds=7),
    }
    for name, settings in TRAININGS.items():
        tagger, figures[name] = training(encoder, settings)
    figures["words a second"] = tagging(tagger, folder / "export")
    keep(__file__, figures)


if __name__ == "__main__":
    if not (has_gpu() and torch.cuda.is_available()):
        raise SystemExit("This benchmark needs a GPU that both Keras's backend and PyTorch can use.")
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))

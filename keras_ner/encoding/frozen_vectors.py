"""The frozen encoder's vectors. Those that training reads again and again are kept on disk."""

import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from keras_ner.cache import CacheEntry, cache_folder, fingerprint
from keras_ner.encoding.pieces import Pieces
from keras_ner.encoding.source import EncoderSource
from keras_ner.encoding.windows import Windowing
from keras_ner.errors import KerasNerError
from keras_ner.progress import track
from keras_ner.settings import Pooling

KEPT_LAYERS = 4  # all that any pooling reads
BATCH_SIZE = 8


def pool(layers: np.ndarray, pooling: Pooling) -> np.ndarray:
    """One window's (layers, pieces, width) to a vector per piece (Silva, Table 5.3)."""
    last = layers[-pooling.layers :]
    if pooling.concatenates:
        return np.concatenate(last, axis=-1)
    return last.sum(axis=0)


def read_window(file: Path, index: int, pooling: Pooling) -> np.ndarray:
    """Window number `index` of a document's `file`, with its layers joined by `pooling`: (pieces, pooled width)."""
    # Mapped anew for each window: a map kept open would grow to gigabytes of resident memory.
    windows = np.load(file, mmap_mode="r")
    return np.asarray(pool(windows[index], pooling))


class FrozenVectors:
    """Makes a file per document: float32, (windows, last four layers, window size, width).

    A file depends only on the encoder, the windowing and the pieces, so all seeds, scenarios and
    poolings share it. The encoder is loaded only if a file is missing or damaged.

    Args:
        source: The encoder.
        windowing: How a document is cut.
        pad_id: The piece that fills a document's last window.
    """

    def __init__(self, source: EncoderSource, windowing: Windowing, pad_id: int) -> None:
        self._source = source
        self._windowing = windowing
        self._pad_id = pad_id

    def files(self, documents: Sequence[Pieces]) -> list[Path]:
        """The file of each of the `documents`, made first if the cache lacks it."""
        file_of = {}
        missing = []
        for pieces in dict.fromkeys(documents):
            file = self._entry(pieces).find()
            if file:
                file_of[pieces] = file
            else:
                missing.append(pieces)
        if missing:
            self._check_room(missing)
        for pieces in track(missing, "Encoding documents"):
            file_of[pieces] = self._entry(pieces).find_or_build(partial(self._write, pieces))
        return [file_of[pieces] for pieces in documents]

    def compute(self, ids: np.ndarray, mask: np.ndarray) -> Iterator[np.ndarray]:
        """Each window's (layers, window size, width). Nothing is kept.

        Args:
            ids: Piece numbers, (windows, window size).
            mask: False at padding, (windows, window size).
        """
        for start in range(0, len(ids), BATCH_SIZE):
            batch = slice(start, start + BATCH_SIZE)
            yield from self._model.predict_on_batch([ids[batch], mask[batch]])

    def _check_room(self, documents: Sequence[Pieces]) -> None:
        windows = sum(len(self._windowing.starts(len(pieces.ids))) for pieces in documents)
        needed = 4 * windows * prod(self._model.output_shape[1:])  # bytes
        cache_folder().mkdir(parents=True, exist_ok=True)
        free = shutil.disk_usage(cache_folder()).free
        if needed > free:
            raise KerasNerError(
                f"The frozen vectors need {needed / 1e9:.1f} GB in {cache_folder()}, and {free / 1e9:.1f} are free. "
                "Name another folder in KERAS_NER_CACHE, or use a smaller window."
            )

    def _entry(self, pieces: Pieces) -> CacheEntry:
        identity = [str(self._source), self._windowing.size, self._windowing.stride]
        if self._windowing.wrapped:
            identity.append("wrapped")
        return CacheEntry("vectors", fingerprint([*identity, pieces.ids]), ".npy")

    def _write(self, pieces: Pieces, path: Path) -> None:
        ids = np.array(self._windowing.cut(pieces.ids, self._pad_id), np.int32)
        mask = np.array(self._windowing.cut([True] * len(pieces.ids), False))
        _, layers, size, width = self._model.output_shape
        header = {"descr": "<f4", "fortran_order": False, "shape": (len(ids), layers, size, width)}
        # Written batch by batch, so that memory does not grow with the document.
        with path.open("wb") as file:
            np.lib.format.write_array_header_1_0(file, header)
            for window in self.compute(ids, mask):
                file.write(window.astype("<f4").data)

    @cached_property
    def _model(self) -> Any:
        return last_layers_model(self._source, self._windowing.size)


def last_layers_model(source: EncoderSource, window: int) -> Any:
    """A Keras model from [pieces, attention mask] to (windows, last four layers, window, width).

    Args:
        source: The encoder.
        window: The number of pieces in a window.
    """
    encoder = source.load()  # first, since it chooses Keras's backend
    import keras

    from keras_ner.layers.backend import COMPILE_WHOLE_STEPS, configure

    configure()
    encoder.blocks_are_alike = True
    encoder.architecture.check_window(window)
    if encoder.architecture.depth < KEPT_LAYERS:
        raise KerasNerError(f"The poolings need an encoder of {KEPT_LAYERS} layers or more.")
    pieces = keras.Input((window,), dtype="int32")
    mask = keras.Input((window,), dtype="bool")
    last_layers = encoder(pieces, mask)[-KEPT_LAYERS:]
    model = keras.Model([pieces, mask], keras.ops.stack(last_layers, axis=1))
    model.jit_compile = COMPILE_WHOLE_STEPS
    return model

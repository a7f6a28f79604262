"""What Silva's two models share: windows of pieces in, a score per piece and tag out (section 5.3)."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

import keras
import numpy as np
from scipy.special import log_softmax

from keras_ner.cache import CacheEntry
from keras_ner.corpus.document import Document
from keras_ner.corpus.tags import with_tags
from keras_ner.encoding.pieces import PieceTokenizer
from keras_ner.encoding.source import resolve_encoder
from keras_ner.encoding.windows import Windowing
from keras_ner.evaluation.scores import count_entities, micro
from keras_ner.features.extractor import FeatureExtractor
from keras_ner.layers.crf import CRF
from keras_ner.layers.tensor import Tensor
from keras_ner.settings import Config
from keras_ner.taggers.decoding import best_tags
from keras_ner.taggers.numbering import IGNORED, FeatureNumbers, TagNumbers
from keras_ner.taggers.training import Epoch, batches
from keras_ner.taggers.windowed import TAG, Window, Windowed, WindowMaker, stacked, windows_of

C = TypeVar("C", bound=Config)


def tag_scores(config: Config, states: Tensor, dense: keras.layers.Dense) -> tuple[Tensor, Any]:
    """A network's last layers, and the loss that goes with them."""
    if config.crf:
        crf = CRF(name="crf")
        return crf(dense(states)), crf.loss
    ignored = None if config.spurious_labels else IGNORED
    # The softmax is in the loss.
    return dense(states), keras.losses.SparseCategoricalCrossentropy(True, ignored, dtype="float32")


class PieceTagger(ABC, Generic[C]):
    model: keras.Model
    policy = "float32"  # the precision that it was trained in

    def __init__(self, config: C, extractor: FeatureExtractor) -> None:
        self.config = config
        self._extractor = extractor
        self._source = resolve_encoder(config.encoder, online=True)
        self._tokenizer = PieceTokenizer(self._source.fetch())

    def fit(self, documents: Sequence[Document], *, seed: int, checkpoint: CacheEntry | None = None) -> list[Epoch]:
        """One round (section 5.5): hold a share out for validation, train, and keep the last weights."""
        config = self.config
        labels = (entity.label for document in documents for entity in document.entities)
        self._maker = WindowMaker(
            self._tokenizer,
            Windowing(size=config.window, stride=config.stride, wrapped=config.wrap_windows),
            TagNumbers(labels, spurious=config.spurious_labels),
            FeatureNumbers(self._extractor, documents),
        )
        encoded = self._encode(documents)
        keras.backend.clear_session()  # frees the graphs of earlier rounds
        keras.utils.set_random_seed(seed)
        return self._fit(encoded, seed, checkpoint)

    def predict(self, documents: Sequence[Document]) -> list[Document]:
        """The documents with the predicted entities in place of their own."""
        encoded = self._encode(documents)
        return self._decode(encoded, self._logits(windows_of(encoded))) if encoded else []

    @abstractmethod
    def _fit(self, encoded: list[Windowed], seed: int, checkpoint: CacheEntry | None) -> list[Epoch]: ...

    @abstractmethod
    def _inputs(self, batch: Sequence[Window]) -> list[np.ndarray]: ...

    def _encode(self, documents: Sequence[Document]) -> list[Windowed]:
        return [self._maker.encode(document) for document in documents]

    def _embedding(self) -> keras.Layer | None:
        return self._maker.features.embedding(self.config.feature_size) if self.config.features else None

    def _logits(self, windows: Sequence[Window]) -> np.ndarray:
        """(windows, pieces, tags)"""
        logits = np.zeros((len(windows), self.config.window, len(self._maker.tags)), np.float32)
        for chosen in batches(self._prediction_order(windows), self._prediction_batch):
            found = self.model.predict_on_batch(self._inputs([windows[index] for index in chosen]))
            logits[list(chosen), : found.shape[1]] = found
        return logits

    def _prediction_order(self, windows: Sequence[Window]) -> Sequence[int]:
        return range(len(windows))

    @property
    def _prediction_batch(self) -> int:
        return self.config.batch_size

    def _decode(self, encoded: Sequence[Windowed], logits: np.ndarray) -> list[Document]:
        """A word is scored by its first piece, in the window where that piece is most central (section 5.3.5)."""
        tags, borders = self._maker.tags, np.cumsum([len(item.windows) for item in encoded])[:-1]
        scores = [
            self._maker.windowing.join(own, len(item.pieces.ids))[list(item.pieces.first)]
            for item, own in zip(encoded, np.split(logits, borders), strict=True)
        ]
        crf = self.model.get_layer("crf") if self.config.crf else None
        paths = best_tags(scores, crf, tags.legal_transitions() if self.config.legal_tags else None)
        return [with_tags(item.document, tags.decode(path)) for item, path in zip(encoded, paths, strict=True)]

    def _validate(self, windows: Sequence[Window], held_out: Sequence[Windowed]) -> Epoch:
        """Loss and accuracy per counted piece, as in Figure 5.3, and F1 where whole documents are held out."""
        if not windows:
            return {}
        logits, tags = self._logits(windows), stacked(windows)[..., TAG]
        counted = tags != IGNORED
        if self.config.crf:
            loss = keras.ops.convert_to_numpy(self.model.get_layer("crf").loss(tags, logits)).mean()
        else:
            loss = -np.take_along_axis(log_softmax(logits, axis=-1), tags[..., None], -1)[counted].mean()
        measured = {"validation_loss": loss, "validation_accuracy": (logits.argmax(axis=-1) == tags)[counted].mean()}
        if held_out:
            gold = [item.document for item in held_out]
            measured["validation_f1"] = micro(count_entities(gold, self._decode(held_out, logits))).f1
        return measured

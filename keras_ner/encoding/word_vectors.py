"""A word's vector in its sentence: the encoder's last layer at its first piece (Silva, section 5.6)."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from keras_ner.cache import CacheEntry, fingerprint
from keras_ner.corpus.occurrences import Occurrence
from keras_ner.encoding.pieces import Pieces, PieceTokenizer
from keras_ner.encoding.source import EncoderSource
from keras_ner.encoding.windows import Windowing
from keras_ner.progress import track

_WINDOWING = Windowing(size=100, stride=50, wrapped=True)  # few sentences need a second window
_BATCH_SIZE = 16
_PADDING = -1

type Sentence = tuple[str, ...]


def word_vectors(source: EncoderSource, words: Sequence[Occurrence]) -> np.ndarray:
    """The vectors of the words, (words, width). They are kept in the cache.

    Args:
        source: The encoder.
        words: Each word's sentence and its position there.
    """
    places = [(word.sentence, word.position) for word in words]
    entry = CacheEntry("vectors", fingerprint([str(source), places]), ".npy")
    file = entry.find_or_build(lambda path: np.save(path, _compute(source, words)))
    return np.load(file)


def _compute(source: EncoderSource, words: Sequence[Occurrence]) -> np.ndarray:
    tokenizer = PieceTokenizer(source.fetch(), format_1=source.format_1)
    sentences = dict.fromkeys(word.sentence for word in words)
    pieces_of = {sentence: tokenizer.split(sentence) for sentence in sentences}
    windows_of = _encode_windows(source, pieces_of, tokenizer.pad_id)
    vectors_of = {}
    for sentence, pieces in pieces_of.items():
        by_piece = _WINDOWING.join(_padded(windows_of[sentence]), len(pieces.ids))
        vectors_of[sentence] = by_piece[list(pieces.first)]
    return np.stack([vectors_of[word.sentence][word.position] for word in words])


def _encode_windows(
    source: EncoderSource, pieces_of: dict[Sentence, Pieces], pad_id: int
) -> dict[Sentence, list[np.ndarray]]:
    """The last layer for each window of each sentence, (pieces, width)."""
    encoder = source.load()
    from keras import ops  # after `load`, which starts TensorFlow without its notices

    windows = []
    # Sentences of like length share a batch, which then needs little padding.
    for sentence in sorted(pieces_of, key=lambda sentence: len(pieces_of[sentence].ids)):
        for window in _WINDOWING.cut(pieces_of[sentence].ids, _PADDING):
            windows.append((sentence, window))

    windows_of = defaultdict(list)
    for start in track(range(0, len(windows), _BATCH_SIZE), "Encoding sentences"):
        sentences, rows = zip(*windows[start : start + _BATCH_SIZE], strict=True)
        ids = np.array(rows, np.int32)
        longest = (ids != _PADDING).sum(axis=1).max()
        ids = ids[:, :longest]
        mask = ids != _PADDING
        last_layer = encoder(np.where(mask, ids, pad_id), mask)[-1]
        for sentence, vectors in zip(sentences, ops.convert_to_numpy(last_layer), strict=True):
            windows_of[sentence].append(vectors)
    return windows_of


def _padded(windows: list[np.ndarray]) -> np.ndarray:
    """(windows, window size, width)"""
    padded = np.zeros((len(windows), _WINDOWING.size, windows[0].shape[-1]), windows[0].dtype)
    for index, vectors in enumerate(windows):
        padded[index, : len(vectors)] = vectors
    return padded

"""From a score per word and tag to one tag per word."""

from collections.abc import Sequence

import numpy as np
from keras import ops

from keras_ner.layers.crf import CRF


def best_tags(scores: Sequence[np.ndarray], crf: CRF | None, allowed: np.ndarray | None) -> list[np.ndarray]:
    """Each document's (words, tags) to (words,). A path runs through the whole document, across its windows."""
    if not (crf or allowed is not None) or not any(map(len, scores)):
        return [document.argmax(axis=-1) for document in scores]
    lengths = np.array([len(document) for document in scores])
    mask = np.arange(lengths.max()) < lengths[:, None]
    emissions = np.zeros((*mask.shape, scores[0].shape[-1]), np.float32)
    emissions[mask] = np.concatenate(scores)
    if not crf:
        crf = CRF()
        crf.build(emissions.shape)
    paths = ops.convert_to_numpy(crf.decode(emissions, mask, allowed))
    return [path[:length] for path, length in zip(paths, lengths, strict=True)]

"""Whether the embedding study bears out that vectors reflect entity classes (Silva, sections 6.1 and 7.1)."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from keras_ner.corpus.tags import OUTSIDE
from keras_ner.evaluation.significance import ALPHA
from keras_ner.report.parts import Claim

GROUPED = "A word's contexts group by class"
NEIGHBOURS = "Most of a word's nearest neighbours have its class"
CLUSTERED = "Clusters of entity words follow the classes"
_SHUFFLES = 1999


def contexts_group(labels: Sequence[str], points: Sequence[Sequence[float]]) -> Claim:
    from scipy.spatial import KDTree

    pairs = KDTree(points).query(points, k=2)[1]
    # Of two contexts on one spot, either may come first.
    nearest = np.where(pairs[:, 0] == np.arange(len(pairs)), pairs[:, 1], pairs[:, 0])
    words = "contexts have the class of the nearest one in the figure"
    return _against_chance(GROUPED, labels, lambda classes: int((classes == classes[nearest]).sum()), words)


def clusters_follow(labels: Sequence[str], clusters: Sequence[int]) -> Claim:
    members = [np.equal(clusters, cluster) for cluster in set(clusters)]
    words = "words have the commonest class of their cluster"
    return _against_chance(
        CLUSTERED, labels, lambda classes: sum(np.bincount(classes[m]).max() for m in members), words
    )


def neighbours_agree(word: str, panels: Mapping[str, tuple[str, Sequence[Any]]]) -> Claim:
    """`panels` has each context's class, and its neighbours as (word, class, cosine)."""
    counts, holds = [], True
    for name, (label, nearest) in panels.items():
        alike = sum(own == label for _, own, _ in nearest)
        others = [own == label for neighbour, own, _ in nearest if neighbour != word]
        counts.append(f"{alike} of {len(nearest)} for {name} ({sum(others)} of the {len(others)} that are other words)")
        holds &= alike > len(nearest) / 2
    if any(label == OUTSIDE for label, _ in panels.values()):
        return Claim(NEIGHBOURS, "the word is no entity there", "; ".join(counts))
    return Claim(NEIGHBOURS, "holds" if holds else "does not hold", "; ".join(counts), weak=True)


def _against_chance(text: str, labels: Sequence[str], count: Callable[[np.ndarray], int], words: str) -> Claim:
    """A permutation test: how often do shuffled classes count as high as the true ones?"""
    names, classes = np.unique(labels, return_inverse=True)
    if len(names) < 2:
        return Claim(text, "there is only one class")
    random = np.random.RandomState(0)  # the one generator whose numbers are the same in every NumPy
    found, chance = count(classes), np.array([count(random.permutation(classes)) for _ in range(_SHUFFLES)])
    p = (1 + (chance >= found).sum()) / (1 + _SHUFFLES)
    evidence = f"{found} of {len(classes)} {words}, against {chance.mean():.1f} with the classes shuffled; p = {p:.4f}"
    return Claim(text, "holds" if p < ALPHA else "does not hold", evidence)

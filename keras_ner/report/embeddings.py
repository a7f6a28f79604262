"""The embedding study: do vectors reflect entity classes? (Silva, Figures 6.1 to 6.3 and Table A.1)

Each figure takes the study's `cells`, a `title`, and a `note` with what the thesis says of its own figure.
"""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import dist
from typing import Any

import numpy as np

from keras_ner.corpus.occurrences import Occurrence
from keras_ner.corpus.tags import OUTSIDE
from keras_ner.evaluation.significance import ALPHA
from keras_ner.experiments.harem import TOTAL
from keras_ner.experiments.study import Cell, findings
from keras_ner.palette import colour
from keras_ner.report.claims import concluded, not_tested
from keras_ner.report.parts import Claim, Entry, Figure, Finding, Report, Table, no_runs, number

GROUPED = "A word's contexts group by class"
NEIGHBOURS = "In each context, a word's nearest neighbours include other words of its class there"
CLUSTERED = "Clusters of entity words follow the classes"
_SHUFFLES = 1999
_LABELS = (*TOTAL.labels, OUTSIDE)
_MARKERS = "osD^vP*X<>h"
_MOST_NUMBERED = 30
_MOST_LISTED = 6  # words of a cluster


def contexts(cells: Sequence[Cell], title: str, note: str) -> Report:
    """Figure 6.1, from the `cells`: where t-SNE puts each context of one word."""
    if not findings(cells):
        return Report(no_runs(title, not_tested(GROUPED, "no runs")))
    placed = findings(cells)["contexts"]
    table = Table(title, ["", "Class", "x", "y"])
    for position, (word, label, (x, y)) in enumerate(placed, start=1):
        name = f"{word}-{position}"
        entries = [Entry(name, "x", None, x, None, 1), Entry(name, "y", None, y, None, 1)]
        table.add_row([name, label, number(x), number(y)], entries)
    method = "t-SNE with perplexity 5, started from PCA, for 3,500 iterations. table_a_1.py prints the sentences."
    _, labels, points = zip(*placed, strict=True)
    claim = contexts_group(cells, labels, points)
    return Report(table.with_notes(method, note).judging(claim), Figure(title, partial(_draw_contexts, placed)))


def neighbours(cells: Sequence[Cell], title: str, note: str) -> Report:
    """Figure 6.2, from the `cells`: the entity words nearest to two contexts of one word."""
    if not findings(cells):
        return Report(no_runs(title, not_tested(NEIGHBOURS, "no runs")))
    panels = {}
    table = Table(title, ["", "Neighbour", "Class", "Cosine"])
    for position, nearest in findings(cells)["neighbours"].items():
        word, label, _ = findings(cells)["contexts"][int(position) - 1]
        name = f"{word}-{position}, {label}"
        panels[name] = (label, nearest)
        for rank, (neighbour, its_label, cosine) in enumerate(nearest, start=1):
            entry = Entry(name, f"{rank}. {neighbour}", None, cosine, None, 1)
            table.add_row([name, neighbour, its_label, number(cosine, 3)], [entry])
    method = "The word's first and last context, among all entity words of First HAREM."
    claim = neighbours_agree(cells, word, panels)
    return Report(table.with_notes(method, note).judging(claim), Figure(title, partial(_draw_neighbours, panels)))


def clusters(cells: Sequence[Cell], title: str, note: str) -> Report:
    """Figure 6.3, from the `cells`: K-means on some entity words."""
    if not findings(cells):
        return Report(no_runs(title, not_tested(CLUSTERED, "no runs")))
    words = findings(cells)["words"]
    centres = findings(cells)["centres"]
    table = Table(title, ["", "Size", "Words"])
    for cluster in range(1, len(centres) + 1):
        name = f"Cluster {cluster}"
        members = sorted({word for word, _, its_cluster, _ in words if its_cluster == cluster})
        entry = Entry(name, "Words", None, len(members), None, 1)
        table.add_row([name, str(len(members)), ", ".join(members)], [entry])
    method = "Entity words drawn at random, each the mean of its vectors. K-means groups them; t-SNE only places them."
    _, labels, word_clusters, _ = zip(*words, strict=True)
    claim = clusters_follow(cells, labels, word_clusters)
    return Report(table.with_notes(method, note).judging(claim), Figure(title, partial(_draw_clusters, words, centres)))


def quoted_contexts(contexts: Sequence[Occurrence], title: str) -> Table:
    """Table A.1, under the `title`: the sentence of each of the `contexts`."""
    table = Table(title, ["", "Class", "Sentence"])
    for position, context in enumerate(contexts, start=1):
        sentence = list(context.sentence)
        sentence[context.position] = f"[{context.word}]"
        table.add_row([f"{context.word}-{position}", context.label, " ".join(sentence)])
    return table.with_notes("From First HAREM, which Linguateca annotated.")


def contexts_group(cells: Sequence[Cell], labels: Sequence[str], points: Sequence[Sequence[float]]) -> Claim:
    """Silva's claim on Figure 6.1, from the `labels` and `points` of the contexts that the `cells` found."""
    from scipy.spatial import KDTree

    _, pairs = KDTree(points).query(points, k=2)
    # Of two contexts on one spot, either may come first.
    nearest = np.where(pairs[:, 0] == np.arange(len(pairs)), pairs[:, 1], pairs[:, 0])

    def agreeing(label_ids: np.ndarray) -> int:
        return int((label_ids == label_ids[nearest]).sum())

    return _against_chance(GROUPED, cells, labels, agreeing, "contexts have the class of the nearest one in the figure")


def clusters_follow(cells: Sequence[Cell], labels: Sequence[str], clusters: Sequence[int]) -> Claim:
    """Silva's claim on Figure 6.3, from the `labels` and `clusters` of the words that the `cells` found."""
    memberships = [np.equal(clusters, cluster) for cluster in set(clusters)]

    def agreeing(label_ids: np.ndarray) -> int:
        return sum(int(np.bincount(label_ids[is_member]).max()) for is_member in memberships)

    return _against_chance(CLUSTERED, cells, labels, agreeing, "words have the commonest class of their cluster")


def neighbours_agree(cells: Sequence[Cell], word: str, panels: Mapping[str, tuple[str, Sequence[Any]]]) -> Claim:
    """Silva's claim on Figure 6.2.

    Args:
        cells: the study's.
        word: the one whose neighbours were found.
        panels: by a context's name, its label and its neighbours as (word, label, cosine).
    """
    finding = Finding.SUPPORTED
    evidence = []
    for name, (label, nearest) in panels.items():
        if label == OUTSIDE:
            return not_tested(NEIGHBOURS, "the word is no entity there")
        alike = [neighbour for neighbour, its_label, _ in nearest if its_label == label and neighbour != word]
        evidence.append(f"{name}: {', '.join(dict.fromkeys(alike)) or 'none'}")
        if not alike:
            finding = Finding.CONTRADICTED
    return concluded(NEIGHBOURS, cells, finding, f"checked directly. {'; '.join(evidence)}")


def _against_chance(
    text: str, cells: Sequence[Cell], labels: Sequence[str], count: Callable[[np.ndarray], int], counted_things: str
) -> Claim:
    """A permutation test: how often do shuffled labels count as high as the true ones?"""
    names, label_ids = np.unique(labels, return_inverse=True)
    if len(names) < 2:
        return not_tested(text, "there is only one class")
    random = np.random.RandomState(0)  # the one generator whose numbers are the same in every NumPy
    observed = count(label_ids)
    by_chance = np.array([count(random.permutation(label_ids)) for _ in range(_SHUFFLES)])
    p = (1 + (by_chance >= observed).sum()) / (1 + _SHUFFLES)
    p_of_the_opposite = (1 + (by_chance <= observed).sum()) / (1 + _SHUFFLES)
    if p < ALPHA:
        finding = Finding.SUPPORTED
    elif p_of_the_opposite < ALPHA:
        finding = Finding.CONTRADICTED
    else:
        finding = Finding.INCONCLUSIVE
    evidence = f"{observed} of {len(labels)} {counted_things}, "
    evidence += f"against {by_chance.mean():.1f} with the classes shuffled; p = {p:.4f}"
    return concluded(text, cells, finding, evidence)


def _style(index: int) -> dict[str, Any]:
    return {"color": colour(index), "marker": _MARKERS[index]}


def _draw_contexts(placed: Sequence[Any], figure: Any) -> None:
    axes = figure.subplots()
    is_numbered = len(placed) <= _MOST_NUMBERED
    size = 260 if is_numbered else 20
    for index, label in enumerate(_LABELS):
        points = np.array([point for _, its_label, point in placed if its_label == label])
        if len(points):
            axes.scatter(*points.T, s=size, alpha=0.45, label=label, **_style(index))
    if is_numbered:
        for position, (_, _, point) in enumerate(placed, start=1):
            axes.text(*point, str(position), ha="center", va="center", fontsize=9)
    axes.set(xlabel="t-SNE 1", ylabel="t-SNE 2")
    axes.margins(0.08)
    axes.legend(title="Class", loc="upper left", bbox_to_anchor=(1, 1), frameon=False, labelspacing=1)


def _draw_neighbours(panels: Mapping[str, tuple[str, Sequence[Any]]], figure: Any) -> None:
    all_axes = figure.subplots(1, len(panels), sharex=True)
    for axes, (name, (_, nearest)) in zip(all_axes, panels.items(), strict=True):
        _, labels, cosines = zip(*nearest, strict=True)
        colours = [_style(_LABELS.index(label))["color"] for label in labels]
        bars = axes.barh(range(len(nearest)), cosines, color=colours)
        axes.bar_label(bars, fmt="%.2f", padding=2)
        axes.set_yticks(range(len(nearest)), [f"{word}, {label}" for word, label, _ in nearest], parse_math=False)
        axes.set(xlabel="Cosine similarity", ylabel="Neighbour and its class", xlim=(0, 1.15))
        axes.set_title(name, parse_math=False)
        axes.invert_yaxis()


def _draw_clusters(words: Sequence[Any], centres: Sequence[Sequence[float]], figure: Any) -> None:
    """A hundred names would overlap among the points, so the legend has those nearest each centre."""
    figure.set_size_inches(10, 5.6)
    axes = figure.subplots()
    for index, centre in enumerate(centres):
        members = [(word, point) for word, _, cluster, point in words if cluster == index + 1]
        members.sort(key=lambda member: dist(member[1], centre))
        key = ", ".join(word for word, _ in members[:_MOST_LISTED])
        if len(members) > _MOST_LISTED:
            key += f" and {len(members) - _MOST_LISTED} more"
        points = np.reshape([point for _, point in members], (-1, 2))
        axes.scatter(*points.T, s=55, label=textwrap.fill(f"{index + 1}: {key}", 42), **_style(index))
    axes.set(xlabel="t-SNE 1", ylabel="t-SNE 2")
    title = "Words nearest each cluster's centre"
    axes.legend(title=title, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, labelspacing=1, alignment="left")

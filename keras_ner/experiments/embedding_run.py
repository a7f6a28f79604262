"""What the encoder's vectors of First HAREM's entity words look like (Silva, sections 5.6 and 6.1)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from keras_ner.corpus.catalogue import FIRST_HAREM
from keras_ner.corpus.occurrences import Occurrence, occurrences
from keras_ner.corpus.tags import OUTSIDE
from keras_ner.encoding.source import resolve_encoder
from keras_ner.errors import KerasNerError
from keras_ner.experiments.cost import OPERATIONS_PER_SECOND, TRAIN_PIECES, operations_per_piece
from keras_ner.experiments.harem import Harem
from keras_ner.experiments.predictions import Predictions
from keras_ner.experiments.run import Analysis, Needs, Outcome

_NEIGHBOURS, _WORDS, _CLUSTERS = 10, 100, 7
_FEWEST_CONTEXTS = 3


@dataclass(frozen=True)
class EmbeddingRun(Analysis):
    """Its predictions name a word by its place in the corpus. Its findings spell those single words out."""

    model = "embeddings"
    quick = False
    encoder: str
    word: str
    harem: Harem

    @property
    def config(self) -> dict[str, Any]:
        corpus = {"train": self.harem.config["train"], "documents": self.harem.documents}
        return {"model": self.model, **corpus, "encoder": str(resolve_encoder(self.encoder)), "word": self.word}

    @property
    def description(self) -> str:
        return f"the vectors of {self.word} and of the entities"

    def needs(self) -> Needs:
        seconds = 20 + self.harem.share * TRAIN_PIECES * operations_per_piece(self.encoder) / OPERATIONS_PER_SECOND
        return Needs(seconds, (FIRST_HAREM,), resolve_encoder(self.encoder))

    def prepare(self) -> None:
        if len(contexts_of(self.word)) < _FEWEST_CONTEXTS:
            raise KerasNerError(f"First HAREM has {self.word} only once or twice, and t-SNE needs three contexts.")
        super().prepare()

    def execute(self) -> Outcome:
        from keras_ner.encoding.word_vectors import word_vectors

        contexts, source = contexts_of(self.word), resolve_encoder(self.encoder)
        entities = [item for item in occurrences(self.harem.training()) if item.label != OUTSIDE]
        own, theirs = word_vectors(source, contexts), word_vectors(source, entities)
        ends = (0, len(contexts) - 1)
        return Outcome(
            {
                "contexts": [[item.place, point] for item, point in zip(contexts, _tsne(own, 5), strict=True)],
                "neighbours": {str(at + 1): _nearest(contexts[at], own[at], entities, theirs) for at in ends},
                **_clusters(entities, theirs),
            }
        )

    def findings(self, predictions: Predictions) -> dict[str, Any]:
        every = occurrences(Harem().training())

        def spelled(rows: Sequence[Sequence[Any]]) -> list[list[Any]]:
            return [[every[place].word, every[place].label, *rest] for place, *rest in rows]

        return {
            "contexts": spelled(predictions["contexts"]),
            "neighbours": {number: spelled(rows) for number, rows in predictions["neighbours"].items()},
            "words": spelled(predictions["words"]),
            "centres": predictions["centres"],
        }


def contexts_of(word: str) -> list[Occurrence]:
    """In all of First HAREM, numbered as in Table A.1."""
    if not (found := [item for item in occurrences(Harem().training()) if item.word == word]):
        raise KerasNerError(f"First HAREM does not have the word {word!r}. Give one word, in its own letter case.")
    return found


def _tsne(vectors: np.ndarray, perplexity: int) -> list[list[float]]:
    """With the settings of section 6.1."""
    from sklearn.manifold import TSNE

    tsne = TSNE(perplexity=min(perplexity, len(vectors) - 1), init="pca", max_iter=3500, random_state=0)
    return tsne.fit_transform(vectors).astype(float).round(2).tolist()


def _nearest(
    context: Occurrence, vector: np.ndarray, others: Sequence[Occurrence], vectors: np.ndarray
) -> list[list[float]]:
    """By the cosine (Algorithm 1)."""
    cosines = vectors @ vector / (np.linalg.norm(vectors, axis=1) * np.linalg.norm(vector))
    ranked = (index for index in np.argsort(-cosines) if others[index].place != context.place)
    return [[others[index].place, round(float(cosines[index]), 4)] for index in list(ranked)[:_NEIGHBOURS]]


def _clusters(entities: Sequence[Occurrence], vectors: np.ndarray) -> Predictions:
    """K-means on some words, each the mean of its contexts. t-SNE then places the words and the centres."""
    from sklearn.cluster import KMeans

    rows = defaultdict(list)
    for row, item in enumerate(entities):
        if item.word.isalpha():
            rows[item.word].append(row)
    drawn = [rows[word] for word in np.random.default_rng(0).permutation(list(rows))[:_WORDS]]
    means = np.stack([vectors[own].mean(axis=0) for own in drawn])
    kmeans = KMeans(_CLUSTERS, n_init=10, random_state=0).fit(means)
    points = _tsne(np.vstack([means, kmeans.cluster_centers_]), 15)
    found = zip(drawn, kmeans.labels_.tolist(), points, strict=False)
    return {
        "words": [[entities[own[0]].place, k + 1, point] for own, k, point in found],
        "centres": points[len(drawn) :],
    }

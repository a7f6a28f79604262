"""Runs that train nothing: they count in HAREM, or in what another run predicted."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from keras_ner.corpus.catalogue import FIRST_HAREM, FIRST_HAREM_XML, MINI_HAREM, MINI_HAREM_XML
from keras_ner.corpus.reading import Corpus
from keras_ner.corpus.scenario import TOTAL
from keras_ner.corpus.tags import OUTSIDE, tags_of
from keras_ner.errors import KerasNerError
from keras_ner.experiments.feature_runs import SpotterRun
from keras_ner.experiments.harem_run import HaremRun
from keras_ner.experiments.predictions import Predictions
from keras_ner.experiments.run import Analysis, Needs
from keras_ner.experiments.store import RunStore
from keras_ner.features.spotter import ENTITY

CONNECTIVES = ("e", "de", "do", "da")
COUNTED = {
    "First HAREM": FIRST_HAREM,
    "First HAREM, XML": FIRST_HAREM_XML,
    "MiniHAREM": MINI_HAREM,
    "MiniHAREM, XML": MINI_HAREM_XML,
}
_CLASSES = {"VAR": "OUT"}  # the XML's name for it is VARIADO


class EntityCounts(Analysis):
    """Silva, Table 3.1."""

    model = "counts"
    description = "HAREM's entities by class"

    @property
    def config(self) -> dict[str, Any]:
        return {"model": self.model, "corpora": {file.name: file.sha256 for file in COUNTED.values()}}

    def needs(self) -> Needs:
        return Needs(2, tuple(COUNTED.values()))

    def findings(self, predictions: Predictions) -> dict[str, Any]:
        found = {}
        for name, file in COUNTED.items():
            labels = (entity.label[:3] for document in Corpus(file.fetch()) for entity in document.entities)
            counts = Counter(_CLASSES.get(label, label) for label in labels)
            found[name] = {label: counts[label] for label in TOTAL.labels}
        return found


@dataclass(frozen=True)
class _OfARun(Analysis):
    studied: HaremRun | SpotterRun
    store: RunStore = field(compare=False)

    @property
    def source(self) -> HaremRun | SpotterRun:
        return self.studied

    @property
    def config(self) -> dict[str, Any]:
        return {"model": self.model, "run": self.studied.name}

    def needs(self) -> Needs:
        return Needs(1, (MINI_HAREM,))

    def _tokens(self) -> Iterator[tuple[str, str, str]]:
        """Each test word with its gold class and its predicted one, without B- and I-."""
        if not self.store.load(self.studied):
            raise KerasNerError(f"It needs the run {self.studied.name}, which is missing.")
        harem = self.studied.harem
        for gold, predicted in zip(harem.test(), harem.predicted(self.store.predictions(self.studied)), strict=True):
            classes = ([tag[2:] or OUTSIDE for tag in tags_of(document)] for document in (gold, predicted))
            yield from zip(gold.words, *classes, strict=True)


class TokenConfusions(_OfARun):
    """Silva, Figure 6.13: by gold class, then by predicted class."""

    model = "confusions"
    description = "confusions by token"

    def findings(self, predictions: Predictions) -> dict[str, Any]:
        pairs, classes = Counter((gold, found) for _, gold, found in self._tokens()), (*TOTAL.labels, OUTSIDE)
        return {gold: {found: pairs[gold, found] for found in classes} for gold in classes}


class ConnectiveErrors(_OfARun):
    """Silva, Table B.3: the spotter's errors on connectives, by the word's gold tag."""

    model = "connectives"
    description = "errors on connectives"

    def findings(self, predictions: Predictions) -> dict[str, Any]:
        tokens = ((word, gold != OUTSIDE, found != OUTSIDE) for word, gold, found in self._tokens())
        errors = Counter((word, is_entity) for word, is_entity, spotted in tokens if is_entity != spotted)
        return {word: {ENTITY: errors[word, True], OUTSIDE: errors[word, False]} for word in CONNECTIVES}

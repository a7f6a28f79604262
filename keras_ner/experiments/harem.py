"""Silva's data set: train on First HAREM, test on MiniHAREM, in the total or the selective scenario."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from keras_ner.corpus.catalogue import FIRST_HAREM, MINI_HAREM, SOUZA_MINI_HAREM, CorpusFile
from keras_ner.corpus.document import Document
from keras_ner.corpus.reading import Corpus
from keras_ner.corpus.split import hold_out
from keras_ner.experiments.datasets import Dataset
from keras_ner.features.extractor import FeatureExtractor
from keras_ner.features.lexical import read_word_lists
from keras_ner.features.pos import PosTagger
from keras_ner.features.spotter import EntitySpotter
from keras_ner.settings import Config, EncoderConfig

WITHOUT_REPEATS = "without repeated documents"
SOUZAS_GOLD = "on Souza's gold"
IN_OTHER_CASES = {"in upper case": str.upper, "in lower case": str.lower}
REPEATED = ("Doc66", "Doc85", "Doc125")  # MiniHAREM's documents that share over 90% of their 8-grams with First HAREM
_FIRST_HAREM_DOCUMENTS = 129
_TRIAL_SHARE = 0.25  # of First HAREM's documents, which a trial is scored on
_SENTENCES_PER_DOCUMENT = 50  # how a sample of HAREM scales to one of Mac-Morpho


@dataclass(frozen=True)
class Scenario:
    """One of HAREM's two sets of labels (Silva, section 5.5)."""

    name: str
    labels: tuple[str, ...]

    def restrict(self, documents: Iterable[Document]) -> list[Document]:
        """The `documents` without the entities of other labels."""
        restricted = []
        for document in documents:
            entities = tuple(entity for entity in document.entities if entity.label in self.labels)
            restricted.append(replace(document, entities=entities))
        return restricted


SELECTIVE = Scenario("selective", ("PES", "LOC", "ORG", "TEM", "VAL"))
TOTAL = Scenario("total", (*SELECTIVE.labels, "ACO", "COI", "OBR", "ABS", "OUT"))


@dataclass(frozen=True)
class Harem(Dataset):
    """HAREM as Silva tokenised it, with the labels of one scenario."""

    scenario: Scenario = TOTAL
    documents: int | None = None  # only the first ones of each corpus
    cross_checked: bool = False  # also scored without the repeated documents, and on Souza's text and gold standard
    in_other_cases: bool = False  # also scored on the test text in upper case and in lower case
    trial: bool = False  # for choosing settings: a fixed part of First HAREM stands in for MiniHAREM

    @property
    def identity(self) -> dict[str, Any]:
        identity: dict[str, Any] = {
            "train": _file_identity(FIRST_HAREM),
            "test": _file_identity(MINI_HAREM),
            "scenario": self.scenario.name,
            "documents": self.documents,
        }
        if self.cross_checked:
            identity["second_test"] = _file_identity(self.souza_file)
        if self.in_other_cases:
            identity["in_other_cases"] = True
        if self.trial:
            identity["test"] = {"held_out_share": _TRIAL_SHARE}
        return identity

    @property
    def description(self) -> str:
        return f"{self.scenario.name} scenario"

    @property
    def files(self) -> tuple[CorpusFile, ...]:
        if self.trial:
            return (FIRST_HAREM,)
        if self.cross_checked:
            return FIRST_HAREM, MINI_HAREM, self.souza_file
        return FIRST_HAREM, MINI_HAREM

    @property
    def share(self) -> float:
        """About how much of the corpora this is."""
        return (self.documents or _FIRST_HAREM_DOCUMENTS) / _FIRST_HAREM_DOCUMENTS

    @property
    def trained_share(self) -> float:
        """How much of First HAREM is there to train on."""
        return 1 - _TRIAL_SHARE if self.trial else 1

    def training(self) -> list[Document]:
        if self.trial:
            return self._trial_split()[0]
        return self.scenario.restrict(_read(FIRST_HAREM)[: self.documents])

    def test(self) -> list[Document]:
        if self.trial:
            return self._trial_split()[1]
        return self.scenario.restrict(_read(MINI_HAREM)[: self.documents])

    def further_tests(self) -> dict[str, list[Document]]:
        tests = {}
        if self.cross_checked:
            tests = {WITHOUT_REPEATS: self.unseen_test(), SOUZAS_GOLD: self.souza_test()}
        if self.in_other_cases:
            for name, change in IN_OTHER_CASES.items():
                tests[name] = [
                    replace(document.in_case(change), id=f"{document.id} {name}") for document in self.test()
                ]
        return tests

    def _trial_split(self) -> tuple[list[Document], list[Document]]:
        return hold_out(replace(self, trial=False).training(), _TRIAL_SHARE, seed=0)

    def unseen_test(self) -> list[Document]:
        """MiniHAREM without the documents that repeat training text."""
        return [document for document in self.test() if document.id not in REPEATED]

    @property
    def souza_file(self) -> CorpusFile:
        return SOUZA_MINI_HAREM[self.scenario.name]

    def souza_test(self) -> list[Document]:
        """Souza's MiniHAREM, with Silva's labels: the first three letters of HAREM's. No id is in both versions."""
        documents = []
        for document in _read(self.souza_file)[: self.documents]:
            entities = tuple(replace(entity, label=entity.label[:3]) for entity in document.entities)
            documents.append(replace(document, entities=entities))
        return documents

    def pos_tagger(self) -> PosTagger:
        if self.documents is None:
            return PosTagger()
        return PosTagger(self.documents * _SENTENCES_PER_DOCUMENT)

    def spotter(self) -> EntitySpotter:
        """One CRF serves both scenarios: it learns from all ten labels of all First HAREM (section 5.2.4)."""
        return EntitySpotter(replace(self, scenario=TOTAL).training(), self.pos_tagger())

    def extractor(self, config: Config) -> FeatureExtractor | None:
        if not isinstance(config, EncoderConfig):
            return None
        return FeatureExtractor(config.features, self.pos_tagger(), self.spotter(), read_word_lists(config.word_lists))


def _file_identity(file: CorpusFile) -> dict[str, str]:
    return {"corpus": file.name, "sha256": file.sha256}


@cache
def _read(file: CorpusFile) -> list[Document]:
    return list(Corpus(file.fetch()))

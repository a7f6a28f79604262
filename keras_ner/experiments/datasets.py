"""What a run trains on and is tested on. Silva's data set is in `harem`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from keras_ner.cache import fingerprint
from keras_ner.corpus.catalogue import LENER_BR, ULYSSES_COMMENTS, CorpusFile
from keras_ner.corpus.document import Document
from keras_ner.corpus.formats.records import Reading
from keras_ner.corpus.reading import Corpus
from keras_ner.corpus.split import Method, Split, split_as_chaves, without_duplicates, without_rare_labels
from keras_ner.corpus.statistics import checksum, label_counts
from keras_ner.errors import KerasNerError
from keras_ner.features.extractor import FeatureExtractor
from keras_ner.features.pos import PosTagger
from keras_ner.models.identity import extractor_for, pos_tagger_for
from keras_ner.settings import Config

DEFAULT_CORPUS = "ulysses-comments"
_DEFAULT_WORDS = 89_169
_DEFAULT_DOCUMENTS = 969
_LENER_WORDS = 229_277  # in its training part
_LENER_SENTENCES = 7_827
_RATIOS = (70, 10, 20)
_SPLIT_VERSION = 1  # goes up when a seed comes to give another split
_GOLDEN_RATIO = 0.618034


class Dataset(ABC):
    """Documents to train on and to test on, and what makes their features."""

    @property
    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """All that decides its documents, as plain JSON values and with no local path."""

    @property
    def description(self) -> str:
        """What tells it from the other data sets of a table."""
        return ""

    @property
    def files(self) -> tuple[CorpusFile, ...]:
        """The public corpora that it reads."""
        return ()

    @property
    def training_words(self) -> float:
        """About how many there are, for estimates. 0 if only the first epoch can tell the time."""
        return 0

    @property
    def training_documents(self) -> float:
        """About how many hold the `training_words`."""
        return 0

    @abstractmethod
    def training(self) -> Sequence[Document]: ...

    def validation(self) -> Sequence[Document] | None:
        """None if each run holds out a share of the training documents."""
        return None

    @abstractmethod
    def test(self) -> Sequence[Document]:
        """A run stores its predictions by these documents' ids."""

    def further_tests(self) -> dict[str, list[Document]]:
        """Other gold standards that a run is scored on, by name."""
        return {}

    def scored_labels(self) -> list[str]:
        """Those that get a score even if the test set lacks them and nothing predicts them."""
        return []

    def check(self) -> None:  # noqa: B027 (most data sets have nothing to check)
        """Raise if a run could not be trained or scored."""

    @abstractmethod
    def pos_tagger(self) -> PosTagger: ...

    def extractor(self, config: Config) -> FeatureExtractor | None:
        """What makes the features that `config` asks for."""
        return extractor_for(config, self.training(), self.pos_tagger())


def _numbered(documents: Sequence[Document]) -> list[Document]:
    """Named by their places, since even an id may be confidential."""
    return [replace(document, id=str(number)) for number, document in enumerate(documents, start=1)]


@dataclass(frozen=True)
class GivenSplit(Dataset):
    """A user's documents, already in their three `parts`."""

    parts: Split

    @cached_property
    def identity(self) -> dict[str, Any]:
        train, dev, test = self.parts
        return {"train": checksum(train), "validation": checksum(dev), "test": checksum(test)}

    def training(self) -> list[Document]:
        return self.parts.train

    def validation(self) -> list[Document]:
        return self.parts.dev

    def test(self) -> list[Document]:
        return _numbered(self.parts.test)

    def pos_tagger(self) -> PosTagger:
        return pos_tagger_for([*self.parts.train, *self.parts.dev, *self.parts.test])


@dataclass(frozen=True)
class LenerBr(Dataset):
    """LeNER-Br in its authors' three parts, a sentence a document. Its runs' names resolve without the corpus."""

    documents: int | None = None  # only the first ones of each part

    @property
    def identity(self) -> dict[str, Any]:
        checksums = [file.sha256 for file in self.files]
        return {"corpus": f"lener-br@{fingerprint(checksums)}", "documents": self.documents}

    @property
    def description(self) -> str:
        return "LeNER-Br"

    @property
    def files(self) -> tuple[CorpusFile, ...]:
        return tuple(LENER_BR.values())

    @property
    def training_words(self) -> float:
        return _LENER_WORDS * self.training_documents / _LENER_SENTENCES

    @property
    def training_documents(self) -> float:
        return self.documents or _LENER_SENTENCES

    def training(self) -> list[Document]:
        return self._part("train")

    def validation(self) -> list[Document]:
        return self._part("dev")

    def test(self) -> list[Document]:
        return self._part("test")

    def pos_tagger(self) -> PosTagger:
        return PosTagger(column="ignored")

    def _part(self, name: str) -> list[Document]:
        return _read(f"lener-br/{name}", LENER_BR[name].sha256)[: self.documents]


@dataclass(frozen=True, kw_only=True)
class ChavesSplit(Dataset):
    """Any corpus, without its duplicates, split 70 / 10 / 20 (Chaves, sections 5.1, 5.2 and 5.5).

    The default corpus is read only to train or to score again, so the names of its runs resolve without it.
    """

    corpus: str = DEFAULT_CORPUS  # a file, a folder or a public corpus's name
    documents: int | None = None  # only the first ones
    method: Method = "stratified"
    seed: int = 0
    min_mentions: int = 0  # labels with fewer are dropped
    # The corpus as it was when this split was made. A run keeps its documents if the file changes as it trains.
    _version: str = field(init=False, repr=False, default="")

    def __post_init__(self) -> None:
        object.__setattr__(self, "_version", _version_on_disk(self.corpus))

    @property
    def identity(self) -> dict[str, Any]:
        split = {"method": self.method, "seed": self.seed, "min_mentions": self.min_mentions, "version": _SPLIT_VERSION}
        return {"corpus": _corpus_identity(self.corpus, self._version), "documents": self.documents, "split": split}

    @property
    def description(self) -> str:
        return f"{self.method} split"

    @property
    def files(self) -> tuple[CorpusFile, ...]:
        return ULYSSES_COMMENTS if self.corpus == DEFAULT_CORPUS else ()

    @property
    def words(self) -> float:
        """About how many the corpus has, for estimates."""
        if self.corpus == DEFAULT_CORPUS:
            return _DEFAULT_WORDS * (self.documents or _DEFAULT_DOCUMENTS) / _DEFAULT_DOCUMENTS
        return sum(len(document.tokens) for document in self.cleaned)

    @property
    def training_words(self) -> float:
        return self.words * _RATIOS[0] / sum(_RATIOS)

    @property
    def training_documents(self) -> float:
        documents = (self.documents or _DEFAULT_DOCUMENTS) if self.corpus == DEFAULT_CORPUS else len(self.cleaned)
        return documents * _RATIOS[0] / sum(_RATIOS)

    @property
    def uncleaned(self) -> list[Document]:
        """With the duplicates and the rare labels."""
        return _read(self.corpus, self._version)[: self.documents]

    @property
    def cleaned(self) -> list[Document]:
        """Without them: what is split."""
        return _cleaned(self)

    @property
    def parts(self) -> Split:
        return _parts(self)

    def training(self) -> list[Document]:
        return self.parts.train

    def validation(self) -> list[Document]:
        return self.parts.dev

    def test(self) -> list[Document]:
        return _numbered(self.parts.test)

    def scored_labels(self) -> list[str]:
        """All, since her balanced accuracy also counts those that the test set lacks."""
        return sorted(label_counts(self.cleaned))

    def check(self) -> None:
        for name, part in (("training", self.parts.train), ("test", self.parts.test)):
            if not any(document.entities for document in part):
                raise KerasNerError(f"The {self.method} split leaves no entities in its {name} part.")

    def pos_tagger(self) -> PosTagger:
        return PosTagger(column="ignored")  # none of her models reads POS tags


def _version_on_disk(corpus: str) -> str:
    """It changes whenever a file of the corpus does."""
    path = Path(corpus).expanduser()
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    statuses = []
    for file in files:
        if file.is_file():
            status = file.stat()
            statuses.append([str(file), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns])
    return fingerprint(statuses)


@cache
def _read(corpus: str, version: str) -> list[Document]:
    """`version` only keys the memo."""
    return Corpus(corpus, Reading(gold=True)).read()


@cache
def _corpus_identity(corpus: str, version: str) -> str:
    """A user's corpus is known by its checksum alone: even a file's name may be confidential."""
    if corpus == DEFAULT_CORPUS:
        return f"{corpus}@{fingerprint([file.sha256 for file in ULYSSES_COMMENTS])}"
    return f"own@{checksum(_read(corpus, version))}"


@lru_cache(maxsize=32)
def _cleaned(split: ChavesSplit) -> list[Document]:
    if not any(document.entities for document in split.uncleaned):
        first = f"the first {split.documents} documents of " if split.documents else ""
        raise KerasNerError(f"There are no entities in {first}{split.corpus}.")
    documents = without_rare_labels(without_duplicates(split.uncleaned), split.min_mentions)
    if not any(document.entities for document in documents):
        raise KerasNerError(f"No label of {split.corpus} has {split.min_mentions} mentions. Lower --min-mentions.")
    return documents


@lru_cache(maxsize=32)
def _parts(split: ChavesSplit) -> Split:
    # So that splits in order differ too, steps of the golden ratio spread their starts. Seed 0 starts at the top.
    start = round(split.seed * _GOLDEN_RATIO % 1 * len(split.cleaned))
    return split_as_chaves(split.cleaned, _RATIOS, split.method, split.seed, start)

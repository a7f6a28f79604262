"""Chaves's set-up: any corpus, without its duplicates, divided 70 / 10 / 20 (sections 5.1, 5.2 and 5.5)."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from keras_ner.cache import fingerprint
from keras_ner.corpus.catalogue import ULYSSES_COMMENTS, CorpusFile
from keras_ner.corpus.document import Document
from keras_ner.corpus.formats.options import Reading
from keras_ner.corpus.reading import Corpus
from keras_ner.corpus.split import Method, Parts, divide, without_duplicates, without_rare_labels
from keras_ner.corpus.statistics import checksum
from keras_ner.errors import KerasNerError

DEFAULT_CORPUS = "ulysses-comments"
RATIOS = (70, 10, 20)
_DEFAULT_WORDS = 89_169
_VERSION = 1  # goes up when a seed comes to give another split


@dataclass(frozen=True, kw_only=True)
class Division:
    """The default corpus is read only to train or to score again, so its runs' names resolve without it."""

    corpus: str = DEFAULT_CORPUS
    documents: int | None = None  # only the first ones
    method: Method = "stratified"
    seed: int = 0
    min_mentions: int = 0

    has_pos = False  # none of her models reads POS tags

    @property
    def config(self) -> dict[str, Any]:
        """A user's corpus is known by its checksum alone: even a file's name may be confidential."""
        corpus = _identity(self.corpus)
        split = {"method": self.method, "seed": self.seed, "min_mentions": self.min_mentions, "version": _VERSION}
        return {"corpus": corpus, "documents": self.documents, "split": split}

    @property
    def files(self) -> tuple[CorpusFile, ...]:
        return ULYSSES_COMMENTS if self.corpus == DEFAULT_CORPUS else ()

    @property
    def words(self) -> float:
        """About how many the corpus has, for estimates."""
        if self.files:
            return _DEFAULT_WORDS * (self.documents or 969) / 969
        return sum(len(document.tokens) for document in self.labelled)

    @property
    def given(self) -> list[Document]:
        return _read(self.corpus)[: self.documents]

    @cached_property
    def labelled(self) -> list[Document]:
        """What is divided."""
        if not any(document.entities for document in self.given):
            first = f"the first {self.documents} documents of " if self.documents else ""
            raise KerasNerError(f"There are no entities in {first}{self.corpus}.")
        documents = without_rare_labels(without_duplicates(self.given), self.min_mentions)
        if not any(document.entities for document in documents):
            raise KerasNerError(f"No label of {self.corpus} has {self.min_mentions} mentions. Lower --min-mentions.")
        return documents

    @cached_property
    def parts(self) -> Parts:
        # So that splits in order differ too, steps of the golden ratio spread their starts. Seed 0 starts at the top.
        start = round(self.seed * 0.618034 % 1 * len(self.labelled))
        return divide(self.labelled, RATIOS, self.method, self.seed, start)

    @property
    def training(self) -> list[Document]:
        return self.parts.train

    @property
    def validation(self) -> list[Document]:
        return self.parts.dev

    @property
    def test(self) -> list[Document]:
        return self.parts.test


@cache
def _read(corpus: str) -> list[Document]:
    return Corpus(corpus, Reading(gold=True)).read()


@cache
def _identity(corpus: str) -> str:
    if corpus == DEFAULT_CORPUS:
        return f"{corpus}@{fingerprint([file.sha256 for file in ULYSSES_COMMENTS])}"
    return f"own@{checksum(_read(corpus))}"

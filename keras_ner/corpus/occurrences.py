"""Each word of a corpus, in its sentence (Silva, section 5.6)."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from keras_ner.corpus.document import Document
from keras_ner.corpus.tags import OUTSIDE, tags_of

_ENDS = frozenset(".?!;")


class Occurrence(NamedTuple):
    place: int  # among all words of the corpus
    sentence: tuple[str, ...]
    position: int  # in the sentence
    label: str  # of its entity, or O

    @property
    def word(self) -> str:
        return self.sentence[self.position]


def occurrences(documents: Iterable[Document]) -> list[Occurrence]:
    found: list[Occurrence] = []
    for document in documents:
        words, tags = document.words, tags_of(document)
        for start, end in pairwise([0, *(at + 1 for at, word in enumerate(words) if word in _ENDS), len(words)]):
            sentence = tuple(words[start:end])
            for position, tag in enumerate(tags[start:end]):
                found.append(Occurrence(len(found), sentence, position, tag[2:] or OUTSIDE))
    return found

"""HAREM's two sets of classes (Silva, section 5.5)."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from keras_ner.corpus.document import Document


@dataclass(frozen=True)
class Scenario:
    name: str
    labels: tuple[str, ...]

    def restrict(self, documents: Iterable[Document]) -> list[Document]:
        """The documents with every entity of another class set to O."""
        return [
            replace(document, entities=tuple(e for e in document.entities if e.label in self.labels))
            for document in documents
        ]


SELECTIVE = Scenario("selective", ("PES", "LOC", "ORG", "TEM", "VAL"))
TOTAL = Scenario("total", (*SELECTIVE.labels, "ACO", "COI", "OBR", "ABS", "OUT"))

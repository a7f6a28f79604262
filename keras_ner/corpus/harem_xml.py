"""Linguateca's HAREM XML, by the rules of Silva's section 5.1.1."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from keras_ner.corpus.document import Document, Span
from keras_ner.corpus.text_file import read_text
from keras_ner.corpus.tokens import tokenize
from keras_ner.errors import KerasNerError

MAX_NESTING = 50  # the DTD allows four levels inside a document


class _Stretch(NamedTuple):
    text: str
    label: str | None = None


def read_harem_xml(path: Path) -> list[Document]:
    """Read every `<DOC>`. A label is the category's first three letters, as in Table 5.1."""
    try:
        # Decoded first: MiniHAREM declares ISO-8859-1 but holds a Windows apostrophe.
        root = ElementTree.fromstring(read_text(path).lstrip())
        documents = [_document(element, number) for number, element in enumerate(root.iter("DOC"), start=1)]
    except DefusedXmlException as error:
        raise KerasNerError(f"{path} declares XML entities, which are refused.") from error
    except (ParseError, ValueError) as error:
        raise KerasNerError(f"{path} is not HAREM XML: {error}.") from error
    if not documents:
        raise KerasNerError(f"{path} has no <DOC> element.")
    return documents


def _document(element: Element, number: int) -> Document:
    stretches = list(_stretches(element, depth=0))
    entities, offset = [], 0
    for text, label in stretches:
        if label and text.strip():
            start = offset + len(text) - len(text.lstrip())
            entities.append(Span(start, start + len(text.strip()), label))
        offset += len(text)
    text = "".join(stretch.text for stretch in stretches)
    borders = [border for entity in entities for border in (entity.start, entity.end)]
    return Document(element.get("DOCID", str(number)), text, tokenize(text, borders), tuple(entities))


def _stretches(element: Element, depth: int) -> Iterator[_Stretch]:
    """The element's text in order. `<OMITIDO>` reads like any other text."""
    if depth > MAX_NESTING:
        raise ValueError(f"elements are nested more than {MAX_NESTING} deep")
    yield _Stretch(element.text or "")
    for child in element:
        if child.tag == "EM":
            first_category = child.get("CATEG", "").split("|")[0].strip().upper()
            yield _Stretch("".join(child.itertext()), first_category[:3] or None)
        elif child.tag == "ALT":
            yield from _chosen_alternative(_stretches(child, depth + 1))
        else:
            yield from _stretches(child, depth + 1)
        if child.tag == "P":
            yield _Stretch("\n")
        yield _Stretch(child.tail or "")


def _chosen_alternative(stretches: Iterator[_Stretch]) -> list[_Stretch]:
    """Of the readings that `|` separates in an `<ALT>`, the first that holds an entity."""
    alternatives: list[list[_Stretch]] = [[]]
    for stretch in stretches:
        first, *others = [stretch.text] if stretch.label else stretch.text.split("|")
        alternatives[-1].append(_Stretch(first, stretch.label))
        alternatives.extend([_Stretch(text)] for text in others)
    return next((reading for reading in alternatives if any(s.label for s in reading)), alternatives[0])

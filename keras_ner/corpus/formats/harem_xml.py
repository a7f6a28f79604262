"""Linguateca's HAREM XML, by the rules of Silva's section 5.1.1."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from keras_ner.corpus.document import Span
from keras_ner.corpus.formats.records import Marked
from keras_ner.errors import KerasNerError

MAX_NESTING = 50  # the DTD allows four levels inside a document


class _Stretch(NamedTuple):
    text: str
    label: str | None = None  # None outside <EM>, and empty in one without a category


def read_harem_xml(text: str, name: str) -> list[Marked]:
    """Every `<DOC>`. It takes text, not bytes: MiniHAREM declares ISO-8859-1 but holds a Windows apostrophe."""
    try:
        root = ElementTree.fromstring(text.lstrip())
        records = [_record(element, f"{name}, document {n}") for n, element in enumerate(root.iter("DOC"), start=1)]
    except DefusedXmlException as error:
        raise KerasNerError(f"{name} declares XML entities, which are refused.") from error
    except (ParseError, ValueError) as error:
        raise KerasNerError(f"{name} is not HAREM XML: {error}.") from error
    if not records:
        raise KerasNerError(f"{name} has no <DOC> element.")
    return records


def _record(element: Element, where: str) -> Marked:
    stretches = list(_stretches(element, depth=0))
    spans, offset = [], 0
    for text, label in stretches:
        if label and text.strip():
            start = offset + len(text) - len(text.lstrip())
            spans.append(Span(start, start + len(text.strip()), label))
        offset += len(text)
    return Marked(where, element.get("DOCID"), "".join(stretch.text for stretch in stretches), spans)


def _stretches(element: Element, depth: int) -> Iterator[_Stretch]:
    """The element's text in order. `<OMITIDO>` reads like any other text."""
    if depth > MAX_NESTING:
        raise ValueError(f"elements are nested more than {MAX_NESTING} deep")
    yield _Stretch(element.text or "")
    for child in element:
        inner = _stretches(child, depth + 1)
        if child.tag == "EM":
            yield _Stretch("".join(part.text for part in inner), child.get("CATEG", "").split("|")[0].strip().upper())
        elif child.tag == "P":
            yield from (_Stretch("\n"), *inner, _Stretch("\n"))
        else:
            yield from _chosen_alternative(inner) if child.tag == "ALT" else inner
        yield _Stretch(child.tail or "")


def _chosen_alternative(stretches: Iterator[_Stretch]) -> list[_Stretch]:
    """Of the readings that `|` separates in an `<ALT>`, the first that holds an entity."""
    alternatives: list[list[_Stretch]] = [[]]
    for stretch in stretches:
        first, *others = stretch.text.split("|") if stretch.label is None else [stretch.text]
        alternatives[-1].append(_Stretch(first, stretch.label))
        alternatives.extend([_Stretch(text)] for text in others)
    return next((reading for reading in alternatives if any(s.label for s in reading)), alternatives[0])

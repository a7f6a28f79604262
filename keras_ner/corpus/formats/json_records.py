"""Records with named fields, from JSON, Python lists, parquet or a table's rows.

The native format, doccano's, Prodigy's, Hugging Face's, GLiNER's, spaCy's, Souza's and Label Studio's short exports
differ mostly in their names. So a record is read by what its fields hold: a text or words, and spans or tags.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from keras_ner.corpus.document import Document, Span
from keras_ner.corpus.formats import label_studio
from keras_ner.corpus.formats.json_values import (
    ENTITY_HEADINGS,
    by_heading,
    checked,
    first_of,
    is_an_entity,
    looks_like_annotation,
    offset,
    parse_cell,
    probability,
    quotes_an_entity,
    spans_in,
    tags_in,
)
from keras_ner.corpus.formats.plain_text import check_is_plain
from keras_ner.corpus.formats.records import (
    NOT_ACCEPTED,
    NOT_ANNOTATED,
    TAG_HEADINGS,
    TEXT_HEADINGS,
    WORD_HEADINGS,
    Marked,
    Reading,
    Record,
    Tagged,
    TagReader,
    Word,
    as_tag,
    choose_column,
    heading,
    refusal,
)
from keras_ner.corpus.tags import OUTSIDE

type Placed = tuple[str, Any]  # where a value stands, and the value
_SPAN_HEADINGS = (*ENTITY_HEADINGS, "label", "labels")
_MENTION_HEADINGS = ("annotation", "mentions", "entity mentions", "entity", "denotations")  # if they hold no text
_OF_TAGS = re.compile(r"\b(ner|tags?|labels?|etiquetas?|rotulos?|bio|iob2?)\b")
_OF_GRAMMAR = re.compile(r"\b([ux]?pos|chunks?)\b")
_LABEL_STUDIO = ("annotation id", "annotator", "created at", "updated at", "lead time", "agreement")
_PRODIGY = (
    *("answer", "input hash", "task hash", "view id", "is binary", "timestamp", "annotator id", "session id"),
    *("versions", "sessions"),
)


def numbered(values: Iterable[Any], name: str) -> Iterator[Placed]:
    """Each of the `values` with its place in the file `name`."""
    for number, value in enumerate(values, start=1):
        yield f"{name}, document {number}", value


def read_values(values: Iterable[Placed], name: str, reading: Reading) -> Iterable[Record]:
    """The records that the `values` of the file `name` state. Texts to be tagged come one at a time."""
    reader = _RecordReader(reading)
    if reading.texts_only:
        return (reader.read(value, where) for where, value in values)
    records = [reader.read(value, where) for where, value in values]
    reader.tags.finish(name)
    # A task that nobody has done is no evidence that its text has no entities. But a file of such tasks alone is a
    # model's output, or texts to annotate.
    if not reading.gold and all(record.left_out == NOT_ANNOTATED for record in records):
        for record in records:
            record.left_out = None
    return records


def is_spacy_example(value: Any) -> bool:
    """Whether the `value` is a text paired with its annotation, as spaCy's training examples are."""
    return (
        isinstance(value, list | tuple) and len(value) == 2 and isinstance(value[0], str) and isinstance(value[1], dict)
    )


class _Annotation(NamedTuple):
    name: str  # of its field, for messages
    items: Sequence[Any]  # tags or spans


class _RecordReader:
    """Reads the records of one file, and remembers which of its fields hold entities."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.tags = TagReader(reading)
        self._with_entities: set[str] = set()

    def read(self, value: Any, where: str) -> Record:
        if isinstance(value, str):
            return Marked(where=where, text=value)
        if is_spacy_example(value):
            value = {"entities": [], **value[1], self.reading.column or "text": value[0]}
        if not isinstance(value, dict):
            raise refusal(where, 'this is not a document like {"text": "...", "entities": [...]}')
        if label_studio.is_task(value):
            return label_studio.read_task(value, where, self.reading)

        # Each step takes what it understands out of `unread`. What remains is the user's.
        unread = {str(name): _plain(each) for name, each in value.items()}
        values = by_heading(unread)
        id = _take(unread, ["id"], object)
        if id is None:
            id = values.get("doc id")  # it stays a field too, since the sentences of one text may share it
        text = self._take_text(unread, values)
        words = _take_words(unread, values)
        if isinstance(text, list):
            text, words = None, text
        annotation = self._take_annotation(unread, words, text, where)
        has_tags = annotation is not None and _are_tags(annotation.items)

        record: Record
        if words is not None and "tokenized text" in values and not has_tags:
            record = _gliner(words, annotation, where)
        elif words is not None and (has_tags or text is None):
            record = self._tagged(words, annotation, unread, where)
        else:
            text = checked(text, str, f'"{self.reading.column or "text"}"', where)
            if has_tags:
                record = self._tagged(text.split(), annotation, unread, where)
            else:
                record = self._marked(text, annotation, unread, where)
        record.id = None if id is None else str(id)
        if probability(unread.get("confidence")) is not None:
            record.confidence = probability(unread.pop("confidence"))
        record.is_predicted = _is_predicted(record, value)
        if isinstance(record, Marked):
            self._read_review(record, values, unread)
        record.fields = unread
        return record

    def _take_text(self, unread: dict[str, Any], values: dict[str, Any]) -> Any:
        if self.reading.column:
            return _take(unread, [heading(self.reading.column)], str | list)
        text = _take(unread, ("text", "doc text", *TEXT_HEADINGS), str | list)
        # "data" is the text in doccano's old exports, and elsewhere Portuguese for a date.
        if text is None and values.keys() & {"label", "labels"} and not values.keys() & set(WORD_HEADINGS):
            return _take(unread, ["data"], str)
        return text

    def _take_annotation(
        self, unread: dict[str, Any], words: list[Any] | None, text: str | None, where: str
    ) -> _Annotation | None:
        """The one field of tags or spans. The others go too, since they would be stale after a prediction."""
        stated = dict(unread)
        candidates = []
        has_an_empty_field = False
        for name, value in stated.items():
            is_empty = value is None or value in ([], ())
            if name in self._with_entities or (not is_empty and _holds_entities(heading(name), value, words, text)):
                self._with_entities.add(name)
                candidates.append(name)
                del unread[name]
            elif is_empty and heading(name) in _SPAN_HEADINGS:
                has_an_empty_field = has_an_empty_field or value is not None
                del unread[name]
        if self.reading.texts_only:
            return None
        if "ner_tags" in candidates and "spans" in candidates:
            candidates.remove("spans")  # WikiANN spells its entities out beside their tags
        if "answer" in stated and "versions" in candidates:
            candidates.remove("versions")  # Prodigy's review lists what it chose between
        if all(stated[name] == stated[candidates[0]] for name in candidates):
            candidates = candidates[:1]
        chosen = self._choose(list(stated), candidates, where)
        if chosen is None:
            return _Annotation("", []) if has_an_empty_field else None
        unread.pop(chosen, None)
        items = stated[chosen] or []
        if isinstance(items, str):
            items = parse_cell(items)
        if isinstance(items, str) and (all(map(as_tag, tags_in(items))) or _is_a_tag_a_word(items, text)):
            items = tags_in(items)
        if not isinstance(items, list | tuple):
            raise refusal(where, f"{chosen[:40]!r} seems to hold entities, but not as a list of tags or of spans")
        return _Annotation(chosen[:40], items)

    def _choose(self, names: list[str], candidates: list[str], where: str) -> str | None:
        reading = self.reading
        if len(candidates) == 1 and reading.tag_column is None:
            return candidates[0]
        if str(reading.tag_column).isdecimal():  # fields have no fixed order, so a number chooses none of them
            reading = replace(reading, tag_column=None)
        index = choose_column(names, list(map(names.index, candidates)), where, reading)
        return None if index is None else names[index]

    def _tagged(self, words: list[Any], annotation: _Annotation | None, unread: dict[str, Any], where: str) -> Tagged:
        if self.reading.texts_only or not words:
            annotation = annotation or _Annotation("", [OUTSIDE] * len(words))
        if annotation is None:
            raise refusal(where, 'there are tokens, but no field of tags such as "ner_tags"')
        name, tags = annotation
        if tags and not _are_tags(tags):
            raise refusal(
                where,
                f"{name!r} holds spans, and the record has tokens but no text for them to count in. "
                'Spans over tokens are read in GLiNER\'s format, with "tokenized_text"',
            )
        if len(tags) != len(words):
            raise refusal(where, f"there are {len(words)} tokens and {len(tags)} tags in {name!r}")
        pos = _take(unread, ("pos tags", "pos"), list) or [""] * len(words)
        if len(pos) != len(words):
            raise refusal(where, f"there are {len(words)} tokens and {len(pos)} POS tags")
        tagged = []
        for word, tag, part in zip(words, tags, pos, strict=True):
            checked(word, str, "a token", where)
            tagged.append(Word(word, self.tags.read(str(tag).strip(), where), str(part)))
        lengths = [offset(length, where) for length in _take(unread, ["sentence lengths"], list) or [len(words)]]
        if sum(lengths) != len(words) or min(lengths) < 0:
            raise refusal(where, f'"sentence_lengths" must add up to the {len(words)} tokens')
        sentences = [tagged[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]
        return Tagged(where=where, sentences=sentences)

    def _marked(self, text: str, annotation: _Annotation | None, unread: dict[str, Any], where: str) -> Marked:
        record = Marked(where=where, text=text)
        if annotation is not None:
            record.spans = _spans(annotation, where)
        elif not self.reading.texts_only:
            _check_is_unlabelled(text, unread, where)
        if "token_offsets" in unread:
            record.tokens = []
            for pair in checked(unread.pop("token_offsets"), list, '"token_offsets"', where):
                if len(checked(pair, list, "a token", where)) != 2:
                    raise refusal(where, 'each of "token_offsets" must be a start and an end')
                record.tokens.append((offset(pair[0], where), offset(pair[1], where)))
        if isinstance(unread.get("pos"), list):
            record.pos = [str(tag) for tag in unread.pop("pos")]
        if isinstance(unread.get("sentence_starts"), list):
            record.sentence_starts = [offset(start, where) for start in unread.pop("sentence_starts")]
        if isinstance(unread.get("source_file"), str):
            record.file = unread.pop("source_file")
        return record

    def _read_review(self, record: Marked, values: dict[str, Any], unread: dict[str, Any]) -> None:
        """What an annotation tool says of who saw the text. Its bookkeeping is none of the user's fields."""
        left_out = None
        bookkeeping: Sequence[str] = ()
        if "annotation id" in values and "annotator" in values:
            bookkeeping = _LABEL_STUDIO
            record.task = record.id
            record.spans = record.spans or []
            if values["annotation id"] in (None, ""):
                left_out = NOT_ANNOTATED
        elif values.get("answer") in ("accept", "reject", "ignore") and values.keys() & {"spans", "input hash"}:
            bookkeeping = _PRODIGY
            record.spans = record.spans or []
            if values["answer"] != "accept":
                left_out = NOT_ACCEPTED
            elif values.get("is binary") and not self.reading.texts_only:
                cause = "this is Prodigy's yes or no to one span, so the text's other entities are unknown"
                raise refusal(record.where, f"{cause}. Complete the records with its ner.silver-to-gold")
        elif values.keys() >= {"annotation", "prediction", "status"}:  # Argilla 1
            if values["status"] == "Discarded":
                left_out = NOT_ACCEPTED
            elif values["annotation"] is None:
                left_out = NOT_ANNOTATED
        elif any(_is_doccanos(values.get(name)) for name in ("label", "labels", "relations")):
            record.task = record.id
            record.is_unreviewed = not record.spans
            unread.pop("relations", None)  # they point at entities by ids that we do not keep
            comments = unread.pop("Comments", None)
            if comments:
                unread["comments"] = comments
        for name in [name for name in unread if heading(name) in bookkeeping]:
            del unread[name]
        if not self.reading.texts_only:
            record.left_out = left_out


def _is_doccanos(value: Any) -> bool:
    """doccano lists spans and relations. A list of words is the user's."""
    return isinstance(value, list) and not _are_tags(value)


def _check_is_unlabelled(text: str, fields: dict[str, Any], where: str) -> None:
    """Refuses a record without a field of entities if its `text` or its other `fields` give them in another way."""
    parts = by_heading(fields)
    is_a_period = "inicio" in parts and "tipo" in parts  # of an incident, in a police report
    if is_an_entity(fields) and not is_a_period:
        raise refusal(where, "it seems to state one entity, with a start and a label. List a text's entities")
    for name, value in fields.items():
        if quotes_an_entity(name, value, text):
            raise refusal(where, f"{name[:40]!r} seems to give entities by their words. Give each a start and an end")
    check_is_plain(text, where)


def _plain(value: Any) -> Any:
    """A data frame holds lists as arrays, and a missing value as NaN."""
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value.tolist() if hasattr(value, "tolist") else value


def _take(unread: dict[str, Any], headings: Sequence[str], kind: Any) -> Any:
    """Removes and returns the first field under one of the `headings` whose value is of this `kind`."""
    names = [name for name in unread if heading(name) in headings and isinstance(unread[name], kind)]
    if not names:
        return None
    return unread.pop(min(names, key=lambda name: headings.index(heading(name))))


def _take_words(unread: dict[str, Any], values: dict[str, Any]) -> list[Any] | None:
    """Prodigy and spaCy list tokens as objects beside the text. Those follow from the text, and are dropped."""
    stated = first_of(values, WORD_HEADINGS)
    if not isinstance(stated, list):
        return None
    if not stated or not isinstance(stated[0], dict):
        return _take(unread, WORD_HEADINGS, list)
    if values.keys() & set(_SPAN_HEADINGS) or not looks_like_annotation(stated):
        _take(unread, WORD_HEADINGS, list)
    return None


def _holds_entities(name: str, value: Any, words: list[Any] | None, text: str | None) -> bool:
    if isinstance(value, int | float) or name in ("token offsets", "relations") or _OF_GRAMMAR.search(name):
        return False
    if name in ENTITY_HEADINGS:
        return bool(value)
    if isinstance(value, list | dict) and (
        name in _MENTION_HEADINGS or (name in _SPAN_HEADINGS and isinstance(value, dict))
    ):
        return bool(value)
    if isinstance(value, list | tuple):
        if name in ("label", "labels") and not _are_tags(value):
            return True
        if _OF_TAGS.search(name) and _are_tags(value):  # numbered tags and bare labels have no shape to go by
            if words is not None and (len(value) == len(words) or name in TAG_HEADINGS) and text is None:
                return True
            is_parallel = len(value) == len(words or (text or "").split())
            if is_parallel and (OUTSIDE in value or isinstance(value[0], int)):
                return True
    if isinstance(value, str) and _OF_TAGS.search(name) and _is_a_tag_a_word(value, text):
        return True
    return looks_like_annotation(value)


def _is_a_tag_a_word(stated: str, text: str | None) -> bool:
    """As in `PES PES O` or `1 2 0`."""
    tags = tags_in(stated)
    return len(tags) == len((text or "").split()) > 1 and (OUTSIDE in tags or all(map(str.isdecimal, tags)))


def _are_tags(annotation: Any) -> bool:
    return isinstance(annotation, list | tuple) and bool(annotation) and isinstance(annotation[0], str | int)


def _spans(annotation: _Annotation, where: str) -> list[Span]:
    spans = []
    where = f"{where}, in {annotation.name!r}"
    for entity in annotation.items:
        if not (isinstance(entity, dict) and entity.get("answer") in ("reject", "ignore")):  # Prodigy's
            spans += spans_in(entity, where)
    return spans


def _gliner(words: list[Any], annotation: _Annotation | None, where: str) -> Marked:
    """GLiNER gives an entity's first and last token."""
    document = Document.from_words("", [checked(word, str, "a token", where) for word in words])
    spans = []
    for first, last, label in _spans(annotation or _Annotation("", []), where):
        if not 0 <= first <= last < len(words):
            raise refusal(where, f"the {label} entity has tokens {first} to {last}, and there are {len(words)}")
        spans.append(Span(document.tokens[first][0], document.tokens[last][1], label))
    tokens = [(start, end) for start, end in document.tokens if start < end]
    return Marked(where=where, text=document.text, spans=None if annotation is None else spans, tokens=tokens)


def _is_predicted(record: Record, stated: dict[str, Any]) -> bool:
    """An annotation tool hands a document's confidence back, but with marks of its own and no score for an entity."""
    if record.confidence is None or stated.keys() & {"Comments", "relations", "annotator", "answer"}:
        return False
    if not isinstance(record, Marked):
        return True
    if isinstance(stated.get("label"), list):  # doccano exports the label after our fields, and we write it before
        names = list(stated)
        return isinstance(stated.get("id"), str) and names.index("label") < names.index("confidence")
    return all(span.score is not None for span in record.spans or ())

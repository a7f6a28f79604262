"""Tables with one token a row, such as Silva's files (Table 5.2)."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

from keras_ner.corpus.document import Document
from keras_ner.corpus.formats.options import Reading
from keras_ner.corpus.formats.records import Tagged, Word, checked_tag, located
from keras_ner.corpus.formats.sheets import HEADER_WITHIN_ROWS, SEPARATORS, TEXT_HEADINGS, cells, first_lines, heading
from keras_ner.corpus.tags import OUTSIDE, Scheme, chunks_of, tags_of

_HEADINGS = {
    "document": ("doc #", "doc", "document", "documento", "doc id", "document id"),
    "sentence": ("sentence #", "sentence", "sentence id", "sent id", "sent", "sentenca", "frase"),
    "word": ("word", "token", "palavra", "words", "tokens"),
    "tag": ("tag", "label", "etiqueta", "rotulo", "ner", "ner tag", "tags", "labels"),
    "pos": ("pos", "pos tag"),
    "id": ("id",),
}


def find_header(rows: Iterable[Sequence[str]], reading: Reading) -> tuple[int, dict[str, int]] | None:
    """The header's index, and the column of each role. Texts to be tagged need no tags."""
    for index, row in enumerate(islice(rows, HEADER_WITHIN_ROWS)):
        found = [heading(cell) for cell in row]
        columns = {
            role: found.index(name) for role, names in _HEADINGS.items() for name in names[::-1] if name in found
        }
        to_be_tagged = reading.texts_only and "document" in columns and not set(found) & set(TEXT_HEADINGS)
        if "word" in columns and ("tag" in columns or to_be_tagged):
            return index, columns
    return None


def find_separator(text: str, reading: Reading) -> str | None:
    """The one under which the text has a token table's header."""
    lines = first_lines(text)
    return next((s for s in SEPARATORS if find_header((cells(line, s) for line in lines), reading)), None)


def read_separated(text: str, name: str, separator: str, reading: Reading) -> Iterator[Tagged]:
    def rows() -> Iterator[list[str]]:
        for number, line in enumerate(io.StringIO(text, newline=None), start=1):
            with located(f"{name}, line {number}"):
                yield cells(line, separator)

    return read_token_table(list(rows()), f"{name}, line", reading)


def read_token_table(rows: Sequence[Sequence[str]], place: str, reading: Reading) -> Iterator[Tagged]:
    """A document is a run of rows with its name. In a table that names none, an empty row ends a document."""
    header, columns = find_header(rows, reading) or (len(rows), {})
    at = columns.pop("id", None)
    # An id that stays the same from row to row is a document's. Any other is a token's.
    if at is not None and "document" not in columns and _repeats(rows[header + 1 :], at):
        columns["document"] = at
    named_by = next((role for role in ("document", "sentence") if role in columns), None)
    documents: dict[str, tuple[str, list[list[Word]]]] = {}
    current, sentence = "", ""
    for number, row in enumerate(rows[header + 1 :], start=header + 2):
        values = {role: row[at].strip() if at < len(row) else "" for role, at in columns.items()}
        if not any(values.values()) or row == rows[header]:
            current = current if named_by else ""
            continue
        with located(where := f"{place} {number}"):
            # Spreadsheets often name a document on its first row alone.
            name = values[named_by] or current if named_by else current or str(len(documents) + 1)
            if not name:
                raise ValueError("the document column is empty")
            if name != current and name in documents:
                raise ValueError(f"document {name!r} goes on after another one")
            _, sentences = documents.setdefault(current := name, (where, [[]]))
            if sentence != (sentence := values.get("sentence") or sentence):
                sentences.append([])
            if values["word"] or values.get("tag"):  # a name alone is an empty document
                sentences[-1].append(_word(values, reading))
    for name, (where, sentences) in documents.items():
        yield Tagged(where, name, [words for words in sentences if words])


def rows(documents: Iterable[Document], scheme: Scheme) -> Iterator[list[str]]:
    """The first document decides whether there are columns for POS tags and for the entities' scores."""
    remaining = iter(documents)
    first = list(islice(remaining, 1))
    shown = [True, True, any(d.pos for d in first), True, any(d.confidence is not None for d in first)]

    def row(*values: str) -> list[str]:
        return [value for value, is_shown in zip(values, shown, strict=True) if is_shown]

    yield row("document", "token", "pos", "tag", "score")
    for document in chain(first, remaining):
        scores = {at: str(chunk.score or "") for chunk in chunks_of(document) for at in range(chunk.start, chunk.end)}
        for at, ((start, end), tag) in enumerate(zip(document.tokens, tags_of(document, scheme), strict=True)):
            yield row(
                document.id, document.text[start:end], document.pos[at] if document.pos else "", tag, scores.get(at, "")
            )
        if not document.tokens:
            yield row(document.id, "", "", "", "")


def _repeats(rows: Sequence[Sequence[str]], at: int) -> bool:
    """In half of the rows that follow another, or more. An empty cell repeats the one above it."""
    pairs = [(above[at], row[at]) for above, row in pairwise(rows) if all(any(r) and at < len(r) for r in (above, row))]
    return any(above for above, _ in pairs) and 2 * sum(own in (above, "") for above, own in pairs) >= len(pairs)


def _word(values: dict[str, str], reading: Reading) -> Word:
    tag = OUTSIDE if reading.texts_only else values["tag"]
    for role, value in (("word", values["word"]), ("tag", tag)):
        if not value:
            raise ValueError(f"the {role} column is empty, perhaps because a quote is left open")
    return Word(values["word"], checked_tag(tag), values.get("pos", ""))

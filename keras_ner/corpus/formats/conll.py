"""CoNLL columns: a word a line, the word first and its tag last, and a blank line after each sentence.

Where there are `-DOCSTART-` lines they divide the documents. Otherwise each sentence is a document.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from keras_ner.corpus.document import Document
from keras_ner.corpus.formats.records import Tagged, Word, as_tag, checked_tag, located
from keras_ner.corpus.tags import Scheme, chunks_of, tags_of

_BORDER = "-DOCSTART-"
_COMMENT = re.compile(r"# ?[\w .]+ = ")  # as in CoNLL-U. Any other line that starts with # is a word
_BLANK = " \t\r\n"  # a no-break space can be a word

Row = tuple[int, list[str]]  # a line's number and its columns


def find_separator(text: str) -> str | None:
    """What stands before the tag in most of the first lines. None if they do not end in tags."""
    lines = (line.strip(_BLANK) for line in io.StringIO(text[:100_000], newline=None))
    sample = list(islice((line for line in lines if line.strip(";,") and not _COMMENT.match(line)), 200))
    words = [line for line in sample if not line.startswith(_BORDER)]
    for separator in "\t ;,":
        rows = [_columns(line, separator) for line in words]
        # A sentence that ends in the article "O" has more columns than any CoNLL file.
        if sum(1 < len(row) < 13 and bool(as_tag(row[-1])) for row in rows) > len(words) / 2:
            return separator
    return "\t" if sample and not words else None


def read_conll(text: str, name: str, separator: str) -> Iterator[Tagged]:
    documents = _documents(text, separator)
    rows = [sentence for _, sentences in documents for sentence in sentences]
    first = 1 if _is_numbered(rows) else 0
    for line, sentences in documents:
        yield Tagged(f"{name}, line {line}", None, [[_word(row, first, name) for row in rows] for rows in sentences])


def lines(documents: Iterable[Document], scheme: Scheme) -> Iterator[str]:
    """A line break in the text, outside any entity, ends a sentence."""
    for document in documents:
        within = {position for start, end, _ in chunks_of(document) for position in range(start + 1, end)}
        rows, previous = [f"{_BORDER}\t-X-\tO\n" if document.pos else f"{_BORDER}\tO\n"], 0
        for position, ((start, end), tag) in enumerate(zip(document.tokens, tags_of(document, scheme), strict=True)):
            if not position or ("\n" in document.text[previous:start] and position not in within):
                rows.append("\n")
            columns = (document.text[start:end], *([document.pos[position]] if document.pos else []), tag)
            rows.append("\t".join(re.sub(r"[\t\r\n]", " ", column) for column in columns) + "\n")
            previous = end
        yield "".join(rows) + "\n"


def _documents(text: str, separator: str) -> list[tuple[int, list[list[Row]]]]:
    """Each document's first line and its sentences."""
    marked: list[tuple[int, list[list[Row]]]] = [(1, [[]])]
    for number, line in enumerate(io.StringIO(text, newline=None), start=1):
        columns, sentences = _columns(line, separator), marked[-1][1]
        if line.lstrip(_BLANK).startswith(_BORDER):
            marked.append((number, [[]]))
        elif not any(columns):
            sentences.append([])
        elif not _COMMENT.match(line):
            sentences[-1].append((number, columns))
    documents = [(line, [rows for rows in sentences if rows]) for line, sentences in marked]
    if len(documents) == 1:
        return [(rows[0][0], [rows]) for rows in documents[0][1]]
    return documents if documents[0][1] else documents[1:]


def _columns(line: str, separator: str) -> list[str]:
    """Only a spreadsheet's separators come with quoting: elsewhere a quote is a word."""
    line = line.strip(_BLANK)
    if separator in ";,":
        return [cell.strip(_BLANK) for cell in next(csv.reader([line[:100_000]], delimiter=separator), [])]
    return re.split(r" *\t[ \t]*" if "\t" in line else " +", line)


def _is_numbered(sentences: Sequence[Sequence[Row]]) -> bool:
    """Whether a first column counts the words of each sentence."""
    return any(len(rows) > 1 for rows in sentences) and all(
        len(columns) > 2 and columns[0] == str(position)
        for rows in sentences
        for position, (_, columns) in enumerate(rows, start=int(rows[0][1][0] != "0"))
    )


def _word(row: Row, first: int, name: str) -> Word:
    number, columns = row
    with located(f"{name}, line {number}"):
        if len(columns) < 2:
            raise ValueError(f"a line needs a word and a tag, and this one has only {columns[0][:40]!r}")
        word, *between, tag = columns[first:]
        pos = between[0] if between and between[0] not in ("_", "-") and not as_tag(between[0]) else ""
        return Word(word, checked_tag(tag), pos)

"""CoNLL columns: a word a line, the word first and its tag last, and a blank line after each sentence.

Where there are `-DOCSTART-` lines they divide the documents. Otherwise each sentence is a document.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from keras_ner.corpus.document import Document
from keras_ner.corpus.formats.options import Reading
from keras_ner.corpus.formats.records import Tagged, Word, as_tag, checked_tag, located
from keras_ner.corpus.tags import Scheme, chunks_of, tags_of
from keras_ner.errors import KerasNerError

_BORDER = "-DOCSTART-"
_COMMENT = re.compile(r"# ?([\w .]+ = |new(doc|par)\s*$)")  # as in CoNLL-U. Any other # is a word
_NUMBER = re.compile(r"\d+([-.]\d+)?")  # CoNLL-U gives a contraction a range, and then lists its words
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
        tagged = [(len(row), tag) for row in rows if 1 < len(row) < 13 and (tag := as_tag(row[-1]))]
        is_marked = len(words) < len(sample) or all("\t" in line for line in words)
        if len(tagged) > len(words) / 2 and (is_marked or _are_columns(tagged)):
            return separator
    return "\t" if sample and not words else None


def read_conll(text: str, name: str, separator: str, reading: Reading) -> Iterator[Tagged]:
    documents = _documents(text, separator)
    every = [row for _, sentences in documents for rows in sentences for row in rows]
    first = 0
    while _numbers_the_words(every, first):
        first += 1
    if "\t" not in text:  # a tab never stands within a word
        _check_widths(every, name)
    if not reading.texts_only:
        _check_for_a_second_answer(every, first, name)
    for line, sentences in documents:
        words = [[_word(row, first, name) for row in rows if not first or row[1][0].isdecimal()] for rows in sentences]
        yield Tagged(f"{name}, line {line}", None, words)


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


def _are_columns(tagged: Sequence[tuple[int, str]]) -> bool:
    """Of each line's width and its tag. Short texts end in "S-10", "B-12", "e-mail" or "O" too."""
    widths, tags = Counter(width for width, _ in tagged), [tag for _, tag in tagged]
    telling = tags.count("O") > 2 or any(tag[0] in "BI" and tag[2].isalpha() for tag in tags)
    return telling and (set(widths) == {2} or max(widths.values()) > 1)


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


def _numbers_the_words(rows: Sequence[Row], at: int) -> bool:
    """Whether this column counts words or sentences. A few numbers in no order are words."""
    if not all(len(columns) > at + 2 and _NUMBER.fullmatch(columns[at]) for _, columns in rows):
        return False
    return len(rows) > 20 or (len(rows) > 1 and rows[0][1][at].split("-")[0] in ("0", "1"))


def _check_widths(rows: Sequence[Row], name: str) -> None:
    widths = Counter(len(columns) for _, columns in rows if len(columns) > 1)
    if len(widths) > 1:
        usual = widths.most_common(1)[0][0]
        number, columns = next(row for row in rows if len(row[1]) not in (1, usual))
        raise KerasNerError(
            f"{name}, line {number}: {len(columns)} columns, where most lines have {usual}. "
            "If a word holds the separator, separate the columns with tabs."
        )


def _check_for_a_second_answer(rows: Sequence[Row], first: int, name: str) -> None:
    """Tags before the last column are CoNLL-2003's chunks, or else nested entities or a gold standard."""
    tags = [as_tag(columns[-2]) for _, columns in rows if len(columns) > first + 2]
    labels = {tag[2:] for tag in tags if tag} - {""}
    if labels and all(tags) and not labels & {"NP", "VP", "PP", "NC"}:
        raise KerasNerError(
            f"{name}: the last two columns both hold tags, such as {min(labels)}. Keep the one to read."
        )


def _word(row: Row, first: int, name: str) -> Word:
    number, columns = row
    with located(f"{name}, line {number}"):
        if len(columns) < 2:
            raise ValueError(f"a line needs a word and a tag, and this one has only {columns[0][:40]!r}")
        word, *between, tag = columns[first:]
        pos = between[0] if between and between[0] not in ("_", "-") and not as_tag(between[0]) else ""
        return Word(word, checked_tag(tag), pos)

"""A file with a word a line, as sections, sentences and cells. What the cells mean is for each format to say."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from keras_ner.corpus.formats.records import (
    Record,
    Tagged,
    Word,
    as_tag,
    lines_of,
    refusal,
)

DOCUMENT_MARK = "-DOCSTART-"
COMMENT = re.compile(r"# ?([\w .]+ = |new(doc|par)\s*$)")  # as in CoNLL-U. Another line with # may be a word
_NEW_DOCUMENT = re.compile(r"# ?newdoc(?: id = (.*))?")
_SENTENCE_ID = re.compile(r"# ?(?:sent_id = |id = |id )(\S+)")
_TABS = re.compile(r" *\t[ \t]*")
_SPACES = re.compile(r" +")
BLANK = " \t\r\n"  # a no-break space can be a word
type Row = tuple[int, list[str]]  # a line's number and its cells


@dataclass
class Sentence:
    """Its lines, and the words that a format has read from them."""

    id: str | None = None
    rows: list[Row] = field(default_factory=list)
    words: list[Word] = field(default_factory=list)


@dataclass
class Section:
    """What stands between two document marks."""

    line: int
    id: str | None = None
    sentences: list[Sentence] = field(default_factory=list)


def sentences_in(sections: Iterable[Section]) -> list[Sentence]:
    """Those of all the `sections`, in order."""
    sentences = []
    for section in sections:
        sentences += section.sentences
    return sentences


def rows_in(sentences: Iterable[Sentence]) -> list[list[str]]:
    """The cells of each line. They are not copies, so a change to them reaches the sentences."""
    rows = []
    for sentence in sentences:
        rows += [cells for _, cells in sentence.rows]
    return rows


def cells_of(line: str, separator: str) -> list[str]:
    """Only a spreadsheet puts cells in quotes: elsewhere a quote is a word."""
    if separator != "\t" or (line.endswith('"') and '"\t"' in line):
        cells = next(csv.reader([line[:100_000]], delimiter=separator), [])
        while cells and not cells[-1].strip(BLANK):
            cells.pop()
        return [cell.strip(BLANK) for cell in cells]
    if "\t" in line:
        return _TABS.split(line)
    if "  " in line:
        return _SPACES.split(line)
    return line.split(" ")  # the same, but faster


def sections_of(text: str, separator: str) -> list[Section]:
    """The lines of `text`, cut at the `separator`, by document mark and then by blank line."""
    sections = [Section(line=1)]
    sentence = Sentence()
    lines = lines_of(text)
    is_tabbed = separator == "\t" and 2 * text.count("\t") > len(lines) - lines.count("")
    for number, line in enumerate(lines, start=1):
        line = line.strip(BLANK)
        cells = cells_of(line, separator)
        if not any(cells):
            sentence = Sentence()
            continue
        if line.startswith("#"):
            new_document = _NEW_DOCUMENT.fullmatch(line)
            if new_document:
                sections.append(Section(number, new_document[1]))
                sentence = Sentence()
            sentence_id = _SENTENCE_ID.match(line)
            if sentence_id:
                sentence.id = sentence_id[1]
            if COMMENT.match(line):
                continue
        if cells[0].startswith(DOCUMENT_MARK):
            sections.append(Section(number))
            sentence = Sentence()
            continue
        if is_tabbed and "\t" not in line and not (len(cells) == 2 and as_tag(cells[1])):
            cells = [line]  # its spaces may stand within a word, or it may be a title
        if not sentence.rows:
            sections[-1].sentences.append(sentence)
        sentence.rows.append((number, cells))
    before_any_mark = rows_in(sections[0].sentences)
    if all(cells[0].startswith("#") and not as_tag(cells[-1]) for cells in before_any_mark):
        return sections[1:]
    return sections


def check_widths(rows: Sequence[Row], width: int, name: str, word_column: int, *, may_vary: bool) -> None:
    """Where widths `may_vary`, a line may lack a middle column, and a whole sentence may have one more."""
    for number, cells in rows:
        if len(cells) == width:
            continue
        where = f"{name}, line {number}"
        if len(cells) < word_column + 2:
            raise refusal(where, f"a line needs a word and a tag in two columns, and this one has {cells[-1][:40]!r}")
        is_whole_sentence = len(rows) > 1 and all(len(other) == len(cells) for _, other in rows)
        if not (may_vary and (len(cells) < width or is_whole_sentence)):
            raise refusal(
                where,
                f"{len(cells)} columns, where most lines have {width}. "
                "If a word holds the separator, separate this line's columns with tabs",
            )


def a_section_each(sentences: Iterable[Sentence]) -> list[Section]:
    """The `sentences` as a document each."""
    sections = []
    for sentence in sentences:
        if sentence.rows:
            first_line, _ = sentence.rows[0]
            sections.append(Section(first_line, sentence.id, [sentence]))
    return sections


def records_of(sections: Iterable[Section], name: str) -> list[Record]:
    """A record for each of the `sections` of the file `name`."""
    records: list[Record] = []
    for section in sections:
        sentences = [sentence.words for sentence in section.sentences]
        records.append(Tagged(where=f"{name}, line {section.line}", id=section.id, sentences=sentences))
    return records

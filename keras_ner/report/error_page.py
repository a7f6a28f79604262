"""A page of mistakes, each in its context."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape

from keras_ner.corpus.document import Span
from keras_ner.corpus.formats.html import highlighted, page
from keras_ner.evaluation.evaluation import Evaluation, Mistake

_CONTEXT = 60  # characters each side


def error_page(evaluation: Evaluation) -> Iterator[str]:
    mistakes = list(evaluation.mistakes())
    body = [f"<p>Micro F1 {100 * evaluation.f1:.2f}. Mistakes: {len(mistakes)}. Overlapping ones count as one.</p>\n"]
    colours: dict[str, str] = {}
    for kind in ("wrong label", "wrong borders", "missed", "spurious"):
        if rows := [_row(mistake, colours) for mistake in mistakes if mistake.kind == kind]:
            header = '<tr><th style="width:8em">Document</th><th>Gold</th><th>Predicted</th></tr>'
            body += [
                f'<h2>{kind.capitalize()}: {len(rows)}</h2><table style="table-layout:fixed">{header}\n',
                *rows,
                "</table>\n",
            ]
    return page("Errors in context", body)


def _row(mistake: Mistake, colours: dict[str, str]) -> str:
    text, involved = mistake.document.text, [*mistake.gold, *mistake.predicted]
    start = max(min(entity.start for entity in involved) - _CONTEXT, 0)
    end = max(entity.end for entity in involved) + _CONTEXT
    before, after = "…" * (start > 0), "…" * (end < len(text))
    excerpt, shift = before + text[start:end].replace("\r", " ").replace("\n", " ") + after, len(before) - start

    def cell(entities: Sequence[Span]) -> str:
        moved = (replace(entity, start=entity.start + shift, end=entity.end + shift) for entity in entities)
        return f"<td>{highlighted(excerpt, moved, colours)}</td>"

    return f"<tr><td>{escape(mistake.document.id)}</td>{cell(mistake.gold)}{cell(mistake.predicted)}</tr>\n"

"""The subcommands that read, write and score files."""

import json
import re
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from keras_ner.api import scoring
from keras_ner.cli.messages import errors_as_messages
from keras_ner.cli.options import AsJson, Column, Lines, OutputFormat, TagScheme
from keras_ner.corpus.formats.options import Reading
from keras_ner.corpus.reading import Corpus
from keras_ner.corpus.statistics import overlap, statistics
from keras_ner.corpus.writing import format_of, write
from keras_ner.errors import KerasNerError
from keras_ner.output_file import output_file, protect
from keras_ner.progress import console
from keras_ner.report.corpus_tables import evaluation_tables, shares_table, statistics_tables
from keras_ner.report.error_page import error_page
from keras_ner.report.terminal import show_tables


@errors_as_messages(resumes=False)
def stats(
    corpus: str,
    test: Annotated[
        str | None, Option(metavar="CORPUS", help="Also show what this test set repeats of CORPUS.")
    ] = None,
    column: Column = None,
    lines: Lines = False,
    as_json: AsJson = False,
) -> None:
    """Count documents, tokens, labels and duplicates."""
    reading = Reading(column=column, lines=lines)
    source = Corpus(corpus, reading)
    documents = source.read()
    figures = {**statistics(documents), "notes": source.notes}
    if test:
        figures["overlap"] = overlap(documents, Corpus(test, reading).read())
    if as_json:
        print(json.dumps(figures, indent=1))
    else:
        show_tables(statistics_tables(source.name, figures))


@errors_as_messages(resumes=False)
def convert(
    corpus: str,
    out: Annotated[str, Argument(help="A file, or - for standard output.")],
    format: OutputFormat = None,
    scheme: TagScheme = "iob2",
    column: Column = None,
    lines: Lines = False,
    tag_names: Annotated[str, Option(help="What numbered tags stand for, in order: O,B-PER,I-PER.")] = "",
) -> None:
    """Write a corpus in another format."""
    format = format_of(out, format)
    source = Corpus(corpus, Reading(column=column, lines=lines, tag_names=tag_names.split(",") if tag_names else ()))
    protect(source.files, out)
    documents = source.read()
    write(documents, out, format=format, scheme=scheme)
    if out != "-":
        console.print(f"Wrote {out}: {len(documents)} documents, {sum(len(d.entities) for d in documents)} entities.")


@errors_as_messages(resumes=False)
def split(
    corpus: str,
    out: Annotated[Path, Option(metavar="DIR", help="For train.jsonl, dev.jsonl and test.jsonl.")],
    ratios: Annotated[str, Option(help="Of training, validation and test.")] = "70,10,20",
    method: Annotated[Literal["stratified", "shuffled", "in-order"], Option(case_sensitive=False)] = "stratified",
    min_mentions: Annotated[int, Option(min=0, help="Drop the labels with fewer.")] = 0,
    seed: int = 0,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the split in DIR.")] = False,
) -> None:
    """Drop duplicates, and divide a corpus so that each label keeps the ratios."""
    from keras_ner.api import splitting

    try:
        numbers = [float(number) for number in re.findall(r"[^\s,;/:%]+", ratios)]
    except ValueError:
        raise KerasNerError(f"The ratios must be numbers, such as 70,10,20, not {ratios}.") from None
    parts = splitting.split(
        corpus, out=out, ratios=numbers, method=method, min_mentions=min_mentions, seed=seed, overwrite=overwrite
    )
    show_tables([shares_table(parts._asdict())])


@errors_as_messages(resumes=False)
def evaluate(
    gold: str,
    predicted: Annotated[str, Argument(help="Predictions, or a saved model's folder.")],
    strict: Annotated[bool, Option("--strict", help="Leave out entities whose tags break their scheme.")] = False,
    errors: Annotated[str | None, Option(metavar="FILE.html", help="Write a page of the errors in context.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score predictions, or a model, against a gold standard."""
    if errors:
        if Path(errors).suffix.lower() not in (".html", ".htm"):
            raise KerasNerError(f"--errors writes a web page, so its name must end in .html, unlike {errors}.")
        protect([Path(gold), Path(predicted)], errors)
    evaluation = scoring.evaluate(gold, predicted, strict=strict)
    if errors:
        with output_file(errors) as file:
            file.writelines(part.encode(errors="replace") for part in error_page(evaluation))
        console.print(f"Wrote {errors}")
    if as_json:
        print(json.dumps(evaluation.as_dict(), indent=1))
    else:
        show_tables(evaluation_tables(evaluation))

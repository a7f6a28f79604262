"""The `keras-ner` command. Each subcommand imports what it needs, so those without a model start at once."""

import atexit
import gc
import json
import re
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from keras_ner.corpus.formats.records import Reading
from keras_ner.corpus.reading import Corpus
from keras_ner.corpus.tags import Scheme
from keras_ner.corpus.writing import Format, format_of, write
from keras_ner.errors import KerasNerError, errors_as_messages
from keras_ner.output_file import output_file, protect
from keras_ner.progress import console, track
from keras_ner.settings import MODELS, PRESETS

atexit.register(gc.freeze)  # or else Python searches all of TensorFlow for garbage as it ends

app = Typer(
    help="Named entity recognition on your own corpus. A CORPUS is a file in any known format, a folder, "
    "- for standard input, or a name such as sample.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)

# The options that several subcommands share.
Column = Annotated[str | None, Option(help="The heading of a spreadsheet's texts, or their field in JSON.")]
Lines = Annotated[bool, Option("--lines", help="Plain text has a document a line, not one in all.")]
TagColumn = Annotated[
    str | None, Option(metavar="N|NAME", help="Which of several columns holds the tags. The first column is 1.")
]
OutputFormat = Annotated[Format | None, Option(case_sensitive=False, help="Default: by the extension, or else jsonl.")]
TagScheme = Annotated[Scheme, Option(case_sensitive=False, help="For formats with a tag per token.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of tables.")]
Encoder = Annotated[str | None, Option(help="A Hugging Face name, NAME@REVISION, or a folder. Default: BERTimbau.")]
Epochs = Annotated[int | None, Option(min=1, help="Default: 5 for bert, 30 for cnn, 50 for the BiLSTMs.")]
Dev = Annotated[str | None, Option(metavar="CORPUS", help="Validation documents. Default: a tenth is held out.")]


@app.command()
@errors_as_messages(resumes=False)
def stats(
    corpus: str,
    test: Annotated[
        str | None, Option(metavar="CORPUS", help="Also show what this test set repeats of CORPUS.")
    ] = None,
    column: Column = None,
    lines: Lines = False,
    tag_column: TagColumn = None,
    as_json: AsJson = False,
) -> None:
    """Count documents, tokens, labels and duplicates."""
    from keras_ner.corpus.statistics import overlap, statistics
    from keras_ner.report.corpus_tables import statistics_tables
    from keras_ner.report.terminal import show_tables

    reading = Reading(column=column, lines=lines, tag_column=_number_or_name(tag_column))
    source = Corpus(corpus, reading)
    documents = source.read()
    figures = statistics(documents)
    figures["notes"] = source.notes
    if test:
        figures["overlap"] = overlap(documents, Corpus(test, reading).read())
    if as_json:
        print(json.dumps(figures, indent=1))
    else:
        show_tables(statistics_tables(source.name, figures))


@app.command()
@errors_as_messages(resumes=False)
def convert(
    corpus: str,
    out: Annotated[str, Argument(help="A file, or - for standard output.")],
    format: OutputFormat = None,
    scheme: TagScheme = "iob2",
    column: Column = None,
    lines: Lines = False,
    tag_column: TagColumn = None,
    tag_names: Annotated[str, Option(help="What numbered tags stand for, in order: O,B-PER,I-PER.")] = "",
) -> None:
    """Write a corpus in another format."""
    format = format_of(out, format)
    names = tag_names.split(",") if tag_names else []
    reading = Reading(column=column, lines=lines, tag_names=names, tag_column=_number_or_name(tag_column))
    source = Corpus(corpus, reading)
    protect(source.files, out)
    documents = source.read()
    write(documents, out, format=format, scheme=scheme)
    if out != "-":
        entities = sum(len(document.entities) for document in documents)
        console.print(f"Wrote {out}, from {len(documents)} documents with {entities} entities.")


@app.command()
@errors_as_messages(resumes=False)
def split(
    corpus: str,
    out: Annotated[Path, Option(metavar="DIR", help="For train.jsonl, dev.jsonl and test.jsonl.")],
    ratios: Annotated[str, Option(help="Of training, validation and test.")] = "70,10,20",
    method: Annotated[Literal["stratified", "shuffled", "in-order"], Option(case_sensitive=False)] = "stratified",
    folds: Annotated[
        int | None, Option(metavar="K", min=2, help="Write K splits that test on every document once.")
    ] = None,
    group_by: Annotated[
        str | None, Option(metavar="file|none|FIELD", help="What stays in one part. Default: file, if ten or more.")
    ] = None,
    min_mentions: Annotated[int, Option(min=0, help="Drop the labels with fewer.")] = 0,
    seed: int = 0,
    tag_column: TagColumn = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the split in DIR.")] = False,
) -> None:
    """Drop duplicates, and split a corpus so that each label keeps the ratios."""
    from keras_ner.api import splitting
    from keras_ner.report.corpus_tables import shares_table
    from keras_ner.report.terminal import show_tables

    try:
        numbers = [float(number) for number in re.findall(r"[^\s,;/:%]+", ratios)]
    except ValueError:
        raise KerasNerError(f"The ratios must be numbers, such as 70,10,20, not {ratios}.") from None
    result = splitting.split(
        corpus,
        out=out,
        ratios=numbers,
        method=method,
        min_mentions=min_mentions,
        seed=seed,
        overwrite=overwrite,
        folds=folds,
        group_by=group_by,
        tag_column=_number_or_name(tag_column),
    )
    if folds is None:
        shown = result._asdict()
    else:
        shown = {f"test {number}": parts.test for number, parts in enumerate(result, start=1)}
    show_tables([shares_table(shown)])


@app.command()
@errors_as_messages()
def train(
    corpus: str,
    out: Annotated[Path, Option(metavar="DIR", help="The folder to save the model in.")],
    dev: Dev = None,
    model: Annotated[str | None, Option(metavar="|".join(MODELS), help="Default: bert.")] = None,
    encoder: Encoder = None,
    features: Annotated[str | None, Option(help="Any of pos,orthographic,lexical, or all.")] = None,
    crf: Annotated[bool | None, Option("--crf/--no-crf", help="Put a CRF on top.")] = None,
    epochs: Epochs = None,
    patience: Annotated[
        int | None, Option(metavar="N", min=1, help="Stop after N epochs without a better validation F1.")
    ] = None,
    learning_rate: Annotated[
        float | None, Option(help="Default: 5e-5 for bert, 5e-3 for word-bilstm, else 1e-3.")
    ] = None,
    seed: int = 0,
    preset: Annotated[str | None, Option(metavar="|".join(PRESETS), help="A thesis's exact settings.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Any settings, as TOML or JSON.")] = None,
    tag_column: TagColumn = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model in DIR.")] = False,
) -> None:
    """Train a model and save it. Stopped and started again, it goes on."""
    from keras_ner.api import training

    training.train(
        corpus,
        dev=dev,
        out=out,
        overwrite=overwrite,
        config=config,
        seed=seed,
        tag_column=_number_or_name(tag_column),
        model=model,
        preset=preset,
        encoder=encoder,
        features=features,
        crf=crf,
        epochs=epochs,
        patience=patience,
        learning_rate=learning_rate,
    )


@app.command()
@errors_as_messages(resumes=False)
def predict(
    model: Annotated[str, Argument(help="A model's folder, or a token classifier's Hugging Face name.")],
    corpus: Annotated[str, Argument(metavar="INPUT", help="A file, a folder, or - for standard input.")],
    out: Annotated[str, Option(metavar="FILE", help="Default: standard output.", show_default=False)] = "-",
    format: OutputFormat = None,
    scheme: TagScheme = "iob2",
    column: Column = None,
    lines: Lines = False,
    tag_column: TagColumn = None,
) -> None:
    """Tag texts with a saved or a published model."""
    from keras_ner.api.tagger import load

    format = format_of(out, format)
    reading = Reading(column=column, lines=lines, tag_column=_number_or_name(tag_column), texts_only=True)
    texts = Corpus(corpus, reading)
    protect([*texts.files, Path(model, "model.json"), Path(model, "config.json")], out)
    total = texts.check()  # a broken line stops the command before any output
    tagged = load(model).stream(texts)
    if out != "-" or not sys.stdout.isatty():  # a bar would mingle with the documents
        tagged = track(tagged, "Tagging", total)
    write(tagged, out, format=format, scheme=scheme)
    if out != "-":
        console.print(f"Wrote {out}: {total} documents.")


@app.command()
@errors_as_messages(resumes=False)
def export(
    model: Annotated[Path, Argument(help="The folder that train saved.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write. predict and evaluate take it.")],
    format: Annotated[Literal["transformers", "onnx"], Option(case_sensitive=False)] = "transformers",
    int8: Annotated[bool, Option("--int8", help="For onnx: an encoder of 8 bits, smaller and faster.")] = False,
    dev: Annotated[str | None, Option(metavar="CORPUS", help="Print the F1 on these, before and after.")] = None,
    tag_column: TagColumn = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the export in DIR.")] = False,
) -> None:
    """Write a model for transformers.pipeline, or for fast tagging with ONNX Runtime."""
    from keras_ner.api import exporting

    scores = exporting.export(
        model, out=out, format=format, int8=int8, dev=dev, tag_column=_number_or_name(tag_column), overwrite=overwrite
    )
    console.print(f"Wrote {out}.")
    if format == "transformers":
        console.print("Its README.md shows how to call the pipeline, and what differs there.")
    if scores:
        before, after = (100 * system.f1 for system in scores.systems)
        print(f"F1 before: {before:.2f}, after: {after:.2f} ({after - before:+.2f})")


@app.command()
@errors_as_messages(resumes=False)
def evaluate(
    gold: str,
    systems: Annotated[list[str], Argument(help="Files of predictions, models' folders, or Hugging Face names.")],
    names: Annotated[str | None, Option(metavar="A,B", help="What the tables call the systems.")] = None,
    training: Annotated[
        str | None, Option("--train", metavar="CORPUS", help="Also give the recall on seen and unseen entities.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="For the tables and a plot of the intervals.")] = None,
    strict: Annotated[bool, Option("--strict", help="Leave out entities whose tags break their scheme.")] = False,
    renaming: Annotated[
        str | None, Option("--map", metavar="A=B,...", help="Rename labels, on both sides: PESSOA=PER,LOCAL=LOC.")
    ] = None,
    labels: Annotated[str | None, Option(metavar="A,B", help="Score only these labels, as named after --map.")] = None,
    errors: Annotated[str | None, Option(metavar="FILE.html", help="Write a page of the errors in context.")] = None,
    tag_column: TagColumn = None,
    as_json: AsJson = False,
) -> None:
    """Score systems against a gold standard, and test their differences."""
    from keras_ner.api import scoring
    from keras_ner.report.corpus_tables import evaluation_tables
    from keras_ner.report.error_page import error_page
    from keras_ner.report.system_tables import systems_section
    from keras_ner.report.terminal import show, show_tables

    if errors:
        if len(systems) > 1:
            raise KerasNerError("--errors shows the mistakes of one system. Evaluate that one alone.")
        if Path(errors).suffix.lower() not in (".html", ".htm"):
            raise KerasNerError(f"--errors writes a web page, so its name must end in .html, unlike {errors}.")
        protect([Path(gold), Path(systems[0])], errors)
    evaluation = scoring.evaluate(
        gold,
        *systems,
        names=names,
        train=training,
        out=out,
        strict=strict,
        map=renaming,
        labels=labels,
        tag_column=_number_or_name(tag_column),
    )
    if errors:
        with output_file(errors) as file:
            for part in error_page(evaluation):
                file.write(part.encode(errors="replace"))
        console.print(f"Wrote {errors}")
    if as_json:
        print(json.dumps(evaluation.as_dict(), indent=1))
    elif len(systems) > 1:
        show([systems_section(evaluation.systems, evaluation.differences)])
    else:
        show_tables(evaluation_tables(evaluation))
        show([systems_section([evaluation])])


@app.command()
@errors_as_messages()
def compare(
    corpus: str,
    models: Annotated[str, Option(metavar="A,B", help="Settings files, or names such as bert+crf or bert:ENCODER.")],
    out: Annotated[Path, Option(metavar="DIR", help="For the runs, the tables and the box plots.")],
    test: Annotated[str | None, Option(metavar="CORPUS", help="Default: a fifth is held out.")] = None,
    dev: Dev = None,
    seeds: Annotated[int | None, Option(min=1, help="How many. Default: 5, or more for many models.")] = None,
    folds: Annotated[int | None, Option(metavar="K", min=2, help="Cross-validate, by default with one seed.")] = None,
    encoder: Encoder = None,
    epochs: Epochs = None,
    tag_column: TagColumn = None,
) -> None:
    """Train several models with several seeds, and test their differences."""
    from keras_ner.api import comparing
    from keras_ner.report.terminal import show

    section = comparing.compare(
        corpus,
        models=models.split(","),
        out=out,
        test=test,
        dev=dev,
        seeds=seeds,
        folds=folds,
        tag_column=_number_or_name(tag_column),
        encoder=encoder,
        epochs=epochs,
    )
    show([section])


def _number_or_name(tag_column: str | None) -> str | int | None:
    if tag_column is not None and tag_column.isdecimal():
        return int(tag_column)
    return tag_column

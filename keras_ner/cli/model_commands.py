"""The subcommands that need a model."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from keras_ner.cli.messages import errors_as_messages
from keras_ner.cli.options import Column, Dev, Encoder, Epochs, Lines, OutputFormat, TagScheme
from keras_ner.corpus.document import Document
from keras_ner.corpus.formats.options import Reading
from keras_ner.corpus.reading import Corpus
from keras_ner.corpus.writing import format_of, write
from keras_ner.output_file import protect
from keras_ner.progress import bar, console
from keras_ner.report.terminal import show
from keras_ner.settings import MODELS, PRESETS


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
    learning_rate: Annotated[
        float | None, Option(help="Default: 5e-5 for bert, 5e-3 for word-bilstm, else 1e-3.")
    ] = None,
    seed: int = 0,
    preset: Annotated[str | None, Option(metavar="|".join(PRESETS), help="A thesis's exact settings.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Any settings, as TOML or JSON.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model in DIR.")] = False,
) -> None:
    """Train a model and save it. Stopped and started again, it goes on."""
    from keras_ner.api import training

    settings = {"model": model, "preset": preset, "encoder": encoder, "features": features, "crf": crf}
    training.train(
        corpus,
        dev=dev,
        out=out,
        overwrite=overwrite,
        config=config,
        seed=seed,
        epochs=epochs,
        learning_rate=learning_rate,
        **settings,
    )


@errors_as_messages(resumes=False)
def predict(
    model: Annotated[Path, Argument(metavar="MODEL_DIR")],
    corpus: Annotated[str, Argument(metavar="INPUT", help="A file, a folder, or - for standard input.")],
    out: Annotated[str, Option(metavar="FILE", help="Default: standard output.", show_default=False)] = "-",
    format: OutputFormat = None,
    scheme: TagScheme = "iob2",
    column: Column = None,
    lines: Lines = False,
) -> None:
    """Tag texts with a saved model."""
    from keras_ner.api.tagger import load

    format = format_of(out, format)
    texts = Corpus(corpus, Reading(column=column, lines=lines, texts_only=True))
    protect([*texts.files, *model.glob("model.json")], out)
    total = texts.check()  # a broken line stops the command before any output
    tagged = load(model).stream(texts)
    write(tagged if out == "-" else _with_a_bar(tagged, total), out, format=format, scheme=scheme)
    if out != "-":
        console.print(f"Wrote {out}: {total} documents.")


@errors_as_messages()
def compare(
    corpus: str,
    models: Annotated[str, Option(metavar="A,B", help="Settings files, or names such as bert, bert+crf, cnn+chaves.")],
    out: Annotated[Path, Option(metavar="DIR", help="For the runs, the tables and the box plots.")],
    test: Annotated[str | None, Option(metavar="CORPUS", help="Default: a fifth is held out.")] = None,
    dev: Dev = None,
    seeds: Annotated[int | None, Option(min=1, help="How many. Default: 5, or more for many models.")] = None,
    encoder: Encoder = None,
    epochs: Epochs = None,
) -> None:
    """Train several models with several seeds, and test their differences."""
    from keras_ner.api import comparing

    show(
        [
            comparing.compare(
                corpus,
                models=models.split(","),
                out=out,
                test=test,
                dev=dev,
                seeds=seeds,
                encoder=encoder,
                epochs=epochs,
            )
        ]
    )


def _with_a_bar(documents: Iterable[Document], total: int) -> Iterator[Document]:
    with bar("Tagging", total) as shown:
        for document in documents:
            yield document
            shown.advance()

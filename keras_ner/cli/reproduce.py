"""The command line that every script in `reproduce/` shares."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from keras_ner.cli.messages import errors_as_messages
from keras_ner.cli.script import Build, Script
from keras_ner.encoding.source import resolve_encoder
from keras_ner.errors import KerasNerError
from keras_ner.experiments.division import DEFAULT_CORPUS
from keras_ner.experiments.profiles import PROFILES


def main(build: Build, arguments: Sequence[str] | None = None) -> None:
    """Run the script that defines `build`."""
    path = Path(inspect.getfile(build)).resolve()
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.command(help=build.__globals__["__doc__"])
    def command(
        train: Annotated[bool, Option("--train", help="Make the missing runs first. Resumes.")] = False,
        profile: Annotated[
            Literal["thesis", "cpu", "smoke"] | None,
            Option(case_sensitive=False, help="Default: thesis with --train, else the most faithful one stored."),
        ] = None,
        results: Annotated[
            Path | None, Option(file_okay=False, help="Default: results/, and results/smoke/ for smoke.")
        ] = None,
        dry_run: Annotated[bool, Option("--dry-run", help="Say what --train would cost, and stop.")] = False,
        rescore: Annotated[bool, Option("--rescore", help="Score the stored predictions again.")] = False,
        only: Annotated[
            list[str] | None,
            Option(metavar="WORDS", help="The rows or columns with all these words. Repeatable."),
        ] = None,
        encoder: Annotated[str | None, Option(help="A Hugging Face name, NAME@REVISION, or a folder.")] = None,
        epochs: Annotated[int | None, Option(min=1, help="In place of the profile's.")] = None,
        seeds: Annotated[int | None, Option(min=1, help="How many, counted from 0.")] = None,
        word_lists: Annotated[Path | None, Option(help="Silva only: a TOML file for the lexical feature.")] = None,
        corpus: Annotated[
            str | None, Option(help=f"Chaves only: a file, a folder or a corpus's name. Default: {DEFAULT_CORPUS}.")
        ] = None,
        min_mentions: Annotated[
            int | None, Option(min=1, help="Chaves only: Tables 5 to 7 drop labels with fewer. Default: 50.")
        ] = None,
    ) -> None:
        of_one_thesis = {"word_lists": word_lists, "corpus": corpus, "min_mentions": min_mentions}
        given = {"encoder": encoder, "epochs": epochs, "seeds": seeds, **of_one_thesis}
        overrides = {name: value for name, value in given.items() if value is not None}
        script = Script(build, path, results, only or [], overrides)
        with errors_as_messages():
            for name in sorted(overrides.keys() & of_one_thesis.keys() - set(script.study_class.options)):
                raise KerasNerError(f"--{name.replace('_', '-')} is for the other thesis's scripts.")
            if encoder:
                resolve_encoder(encoder, online=train or dry_run)
            if train or dry_run:
                profile = profile or "thesis"
                script.train(PROFILES[profile], dry_run=dry_run)
            if not dry_run:
                script.report(PROFILES[profile] if profile else None, rescore=rescore)

    app(arguments)

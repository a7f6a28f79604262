"""The command line that every script in `reproduce/` shares."""

import inspect
import os
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

from keras_ner.cli.messages import errors_as_messages
from keras_ner.encoding.source import EncoderUnavailableError, resolve_encoder
from keras_ner.errors import KerasNerError
from keras_ner.experiments.estimate import estimate
from keras_ner.experiments.execution import execute
from keras_ner.experiments.profiles import PROFILES, THESIS, Profile
from keras_ner.experiments.store import RunStore
from keras_ner.experiments.study import Study
from keras_ner.progress import console
from keras_ner.report import output
from keras_ner.report.parts import Report, Section
from keras_ner.report.section import preamble, worth_showing

Build = Callable[[Study], Report]


def main(build: Build, arguments: Sequence[str] | None = None) -> None:
    """Run the script that defines `build`."""
    script = Path(inspect.getfile(build)).resolve()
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
        word_lists: Annotated[Path | None, Option(help="A TOML file for the lexical feature.")] = None,
    ) -> None:
        given = {"encoder": encoder, "epochs": epochs, "seeds": seeds, "word_lists": word_lists}
        overrides = {name: value for name, value in given.items() if value is not None}
        job = _Job(build, script, results, only or [], overrides)
        with errors_as_messages():
            if encoder:
                resolve_encoder(encoder, online=train or dry_run)
            if train or dry_run:
                profile = profile or "thesis"
                job.train(PROFILES[profile], dry_run=dry_run)
            if not dry_run:
                job.report([profile] if profile else ["thesis", "cpu"], rescore=rescore)

    app(arguments)


@dataclass(frozen=True)
class _Job:
    build: Build
    script: Path
    results: Path | None
    only: Sequence[str]
    overrides: dict[str, Any]

    def train(self, profile: Profile, *, dry_run: bool) -> None:
        study, _ = self._study(profile)
        missing = study.missing
        print(f"Profile {study.profile.label}. {estimate(missing)}", flush=True)
        if dry_run:
            return
        try:
            execute(missing, RunStore(self._folder(profile)))
        except EncoderUnavailableError as error:
            other = replace(self, overrides={k: v for k, v in self.overrides.items() if k != "encoder"})
            raise KerasNerError(
                f"{error} Check the name and the network, give a copy with --encoder FOLDER, "
                f"or use multilingual BERT:\n  {other._command('cpu')}"
            ) from error

    def report(self, names: Sequence[str], *, rescore: bool) -> None:
        reports = dict(self._study(PROFILES[name]) for name in names)
        shown = worth_showing(list(reports))
        folder = self._folder(shown[0].profile)
        if rescore:
            checked = RunStore(folder).rescore([run for study in shown for run in study.planned])
            console.print(f"Runs scored again from their predictions: {checked}. All give their stored scores.")
        sections = [Section(s.profile.label, preamble(s), reports[s], self._remedy(s)) for s in shown]
        output.show(sections)
        for path in output.write(sections, folder, self.script.stem):
            console.print(f"Wrote {_short(path)}")

    def _study(self, profile: Profile) -> tuple[Study, Report]:
        study = Study(replace(profile, overrides=self.overrides), RunStore(self._folder(profile)), self.only)
        report = self.build(study)
        if not study.cells or not (report.tables or report.figure):
            raise KerasNerError(f"--only leaves nothing to show. The rows are: {'; '.join(study.offered)}.")
        return study, report

    def _folder(self, profile: Profile) -> Path:
        """A smoke check stays out of the way of the real tables."""
        shipped = self.script.parents[1] / "results"
        return self.results or (shipped if profile.is_result else shipped / profile.name)

    def _remedy(self, study: Study) -> str | None:
        if study.missing:
            return self._command(study.profile.name)
        return None if all(cell.complete for cell in study.cells) else self._command(THESIS.name)

    def _command(self, profile: str) -> str:
        options = [
            ("profile", profile),
            *([("results", self.results)] if self.results else []),
            *(("only", pattern) for pattern in self.only),
            *self.overrides.items(),
        ]
        words = (word for name, value in options for word in (f"--{name.replace('_', '-')}", str(value)))
        return shlex.join(["python", f"reproduce/{self.script.name}", "--train", *words])


def _short(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)

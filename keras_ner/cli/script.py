"""What a script in `reproduce/` does with its options: train what is missing, then report."""

import runpy
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_type_hints

from keras_ner.encoding.source import EncoderUnavailableError
from keras_ner.errors import KerasNerError
from keras_ner.experiments.estimate import estimate
from keras_ner.experiments.execution import execute
from keras_ner.experiments.profiles import CPU, SMOKE, THESIS, Profile
from keras_ner.experiments.run import Run
from keras_ner.experiments.store import RunStore
from keras_ner.experiments.study import Study
from keras_ner.progress import console
from keras_ner.report import output, terminal
from keras_ner.report.parts import Report, Section
from keras_ner.report.section import preamble, worth_showing
from keras_ner.settings import BERT_ML

Build = Callable[[Any], Report]  # its argument's annotation says which thesis's `Study` it takes


@dataclass(frozen=True)
class Script:
    build: Build
    path: Path
    results: Path | None  # None for the project's own folder
    only: Sequence[str]
    overrides: dict[str, Any]

    @property
    def study_class(self) -> type[Study]:
        return get_type_hints(self.build)["study"]

    def train(self, profile: Profile, *, dry_run: bool) -> None:
        study, _ = self._study(profile)
        missing = self._missing(profile)
        print(f"Profile {study.label}. {estimate(missing)}", flush=True)
        if dry_run or not missing:
            return
        try:
            execute(missing, RunStore(self._folder(profile)))
        except EncoderUnavailableError as error:
            other = replace(self, overrides={k: v for k, v in self.overrides.items() if k != "encoder"})
            advice = f"{error} Check the name and the network, or give a copy with --encoder FOLDER."
            encoders = {encoder.name for run in other._study(CPU)[0].planned if (encoder := run.needs().encoder)}
            if encoders == {BERT_ML} and error.encoder != BERT_ML:
                advice += f" To use multilingual BERT instead:\n  {other._command(CPU)}"
            raise KerasNerError(advice) from error

    def report(self, profile: Profile | None, *, rescore: bool) -> None:
        """Show one profile, or else the most faithful that is stored."""
        folder = self._folder(profile)
        if "corpus" in self.overrides:  # nobody has stored its splits, and they take seconds
            execute([run for run in self._missing(profile or THESIS) if not run.trains], RunStore(folder))
        sections = self._sections(reports := self._reports(profile))
        if rescore:
            studies = [*reports, *(study for other in self._others() for study in other._reports(profile))]
            if not (checked := RunStore(folder).rescore(run for study in studies for run in study.planned)):
                raise KerasNerError(f"{folder} holds no runs to score again.")
            console.print(f"Runs scored again from their predictions: {checked}. All give their stored scores.")
        terminal.show(sections)
        self._keep(sections, profile)
        for other in self._others():
            other._keep(other._sections(other._reports(profile)), profile)

    def _others(self) -> list["Script"]:
        """The scripts that this one's `ALSO` matches. It trains and writes for them too, unless `--only` is given."""
        pattern = None if self.only else self.build.__globals__.get("ALSO")
        paths = sorted(self.path.parent.glob(pattern)) if pattern else []
        return [replace(self, build=runpy.run_path(str(path))["build"], path=path) for path in paths]

    def _missing(self, profile: Profile) -> list[Run]:
        runs = {run.name: run for script in (self, *self._others()) for run in script._study(profile)[0].missing}
        return sorted(runs.values(), key=lambda run: run.trains)

    def _keep(self, sections: Sequence[Section], profile: Profile | None) -> None:
        folder = self._folder(profile)
        if not self.results and profile != SMOKE and (profile or self.only or self.overrides):
            # The project's own tables always hold the whole result; a part of it goes beside them.
            whole = replace(self, only=(), overrides={})
            self._write(whole._sections(whole._reports(None)), folder)
            folder /= "selection"
        self._write(sections, folder)

    def _reports(self, profile: Profile | None) -> dict[Study, Report]:
        reports = dict(map(self._study, [profile] if profile else [THESIS, CPU]))
        return {study: reports[study] for study in worth_showing(list(reports))}

    def _sections(self, reports: dict[Study, Report]) -> list[Section]:
        return [Section(study.label, preamble(study), reports[study], self._remedies(study)) for study in reports]

    def _write(self, sections: Sequence[Section], folder: Path) -> None:
        for path in output.write(sections, folder, self.path.stem):
            console.print(f"Wrote {path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path}")

    def _study(self, profile: Profile) -> tuple[Study, Report]:
        study = self.study_class(replace(profile, overrides=self.overrides), RunStore(self._folder(profile)), self.only)
        report = self.build(study)
        if not study.cells:
            raise KerasNerError(f"--only selects nothing. The rows are: {'; '.join(study.offered)}.")
        if not report.tables:
            raise KerasNerError("--only leaves out one of the two models that this table compares.")
        return study, report

    def _folder(self, profile: Profile | None) -> Path:
        """A smoke check stays out of the way of the real runs."""
        shipped = self.path.parents[1] / "results"
        return self.results or (shipped / SMOKE.name if profile == SMOKE else shipped)

    def _remedies(self, study: Study) -> list[str]:
        """The commands that fill the study's empty cells."""
        if all(cell.complete for cell in study.cells):
            return []
        if study.missing and study.profile.name != THESIS.name:
            return [self._command(study.profile)]
        commands = [f"{self._command(THESIS)}  # the full protocol"]
        if (cheaper := self._study(CPU)[0].missing) and cheaper != study.missing:
            commands.append(f"{self._command(CPU)}  # what two cores can do")
        return commands

    def _command(self, profile: Profile) -> str:
        options = [
            ("profile", profile.name),
            *([("results", self.results)] if self.results else []),
            *(("only", pattern) for pattern in self.only),
            *self.overrides.items(),
        ]
        words = (word for name, value in options for word in (f"--{name.replace('_', '-')}", str(value)))
        return shlex.join(["python", f"reproduce/{self.path.name}", "--train", *words])

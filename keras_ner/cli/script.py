"""One script of `reproduce/` with the user's options: which runs it needs, which profiles it shows, and where."""

import inspect
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from keras_ner.corpus.catalogue import NAMES
from keras_ner.errors import KerasNerError
from keras_ner.experiments.datasets import DEFAULT_CORPUS
from keras_ner.experiments.profiles import CPU, FOR_RESULTS, MULTILINGUAL, SMOKE, THESIS, Profile
from keras_ner.experiments.store import RunStore
from keras_ner.experiments.study import Study
from keras_ner.report.parts import Report, Section

type Build = Callable[[Any], Report]  # it takes the script's kind of `Study`

_CHEAPER_PROFILES = ((MULTILINGUAL, "the same with multilingual BERT"), (CPU, "what two cores do in hours"))


@dataclass(frozen=True)
class Script:
    """A method's `profile` is the one that the user asked for. None stands for the most faithful that is stored."""

    build: Build
    study_class: type[Study]
    results: Path | None = None  # None for the project's own folder
    only: Sequence[str] = ()
    overrides: dict[str, Any] = field(default_factory=dict)  # the options that change a run, such as `epochs`

    @property
    def path(self) -> Path:
        return Path(inspect.getfile(self.build)).resolve()

    @property
    def help(self) -> str:
        """The script's docstring."""
        return self.build.__globals__["__doc__"] or self.path.name

    def study(self, profile: Profile) -> Study:
        """With the runs that the script needs in the `profile`."""
        study, _ = self._built(profile)
        return study

    def views(self, profile: Profile | None) -> dict[Path, list[Section]]:
        """What goes into which folder. The last is what was asked for."""
        folder = self.folder(profile)
        is_whole = not (profile or self.only or self.overrides)
        if is_whole or self.results or folder != self._shipped:
            return {folder: self._sections(profile)}
        # The project's own tables always hold the whole result; a part of it goes beside them.
        whole = replace(self, only=(), overrides={})
        return {folder: whole._sections(None), folder / "selection": self._sections(profile)}

    def folder(self, profile: Profile | None) -> Path:
        """That of the results. A smoke check and a user's corpus stay out of the project's own, and out of Git."""
        if self.results:
            return self.results
        if profile == SMOKE:
            return self._shipped / SMOKE.name
        if self.overrides.get("corpus", DEFAULT_CORPUS) != DEFAULT_CORPUS:
            return self._shipped / "own"
        return self._shipped

    def store(self, profile: Profile | None) -> RunStore:
        """The runs in that folder."""
        return RunStore(self.folder(profile))

    @property
    def _shipped(self) -> Path:
        return self.path.parents[1] / "results"

    def _built(self, profile: Profile) -> tuple[Study, Report]:
        study = self.study_class(replace(profile, overrides=self.overrides), self.store(profile), self.only)
        report = self.build(study)
        if study.offered and not study.cells:
            rows = dict.fromkeys(cell.row for cell in study.offered)
            columns: dict[str, str] = {}
            for cell in study.offered:
                columns |= cell.columns
            choices = f"The rows are: {'; '.join(rows)}. The columns are: {'; '.join(columns)}."
            raise KerasNerError(f"--only selects nothing. {choices}")
        if not report.tables:
            raise KerasNerError("--only leaves out something that this table needs.")
        return study, report

    def _sections(self, profile: Profile | None) -> list[Section]:
        reports = dict(map(self._built, [profile] if profile else FOR_RESULTS))
        sections = []
        for study in _worth_showing(list(reports)):
            sections.append(Section(study.label, study.preamble(), reports[study], self._remedies(study)))
        return sections

    def _remedies(self, study: Study) -> list[str]:
        """The commands that fill the study's empty cells."""
        if all(cell.complete for cell in study.cells):
            return []
        if study.missing and study.profile.name != THESIS.name:
            return [self._command(study.profile)]
        commands = [f"{self._command(THESIS)}  # the full protocol"]
        if not study.missing:
            return commands  # the empty cells are beyond this profile
        offered = [_missing_names(study)]
        for profile, use in _CHEAPER_PROFILES:
            missing = _missing_names(self.study(profile))
            if missing and missing not in offered:
                commands.append(f"{self._command(profile)}  # {use}")
                offered.append(missing)
        return commands

    def _command(self, profile: Profile) -> str:
        """It goes into the tables, so it does not name a user's corpus."""
        words = ["python", f"reproduce/{self.path.name}", "--train", "--profile", profile.name]
        if self.results:
            words += ["--results", str(self.results)]
        for pattern in self.only:
            words += ["--only", pattern]
        for name, value in self.overrides.items():
            is_private = name == "corpus" and value not in NAMES
            words += [f"--{name.replace('_', '-')}", "YOUR_CORPUS" if is_private else str(value)]
        return shlex.join(words)


def _worth_showing(studies: Sequence[Study]) -> list[Study]:
    """The most faithful complete study, then each more faithful one that has been started. Given in that order."""
    shown = []
    partial = []
    for study in studies:
        if study.planned and not study.missing:
            shown.append(study)
            break
        partial.append(study)
    for study in partial:
        if study.started.difference(*(other.started for other in shown)):
            shown.append(study)
    return shown or [studies[0]]


def _missing_names(study: Study) -> set[str]:
    return {run.name for run in study.missing}

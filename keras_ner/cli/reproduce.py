"""The command line that every script in `reproduce/` shares: train, score again, show and write."""

import runpy
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

from keras_ner.cli.script import Build, Script
from keras_ner.encoding.source import EncoderUnavailableError, resolve_encoder
from keras_ner.errors import KerasNerError, errors_as_messages
from keras_ner.experiments.costs import estimate
from keras_ner.experiments.datasets import DEFAULT_CORPUS
from keras_ner.experiments.profiles import CPU, FOR_RESULTS, PROFILES, THESIS, Profile
from keras_ner.experiments.runner import make_in_turn, sweep
from keras_ner.experiments.runs import Run
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.experiments.study import Study
from keras_ner.progress import console
from keras_ner.report import output, results_page, terminal
from keras_ner.report.results_page import Page
from keras_ner.settings import BERT_ML


def main(build: Build, study: type[Study] = SilvaStudy, *, also: str | None = None) -> None:
    """Run a script with the command line's options.

    Args:
        build: it asks a study for its runs, and says how to show them.
        study: the kind that `build` takes. A script names it `STUDY`, so that `all.py` finds it too.
        also: a pattern for the names of other scripts to run with it.
    """
    script = Script(build, study)
    others = sorted(script.path.parent.glob(f"{also}.py")) if also else []
    taken = ("only", "encoder", "epochs", "seeds", *study.options)
    _run([script, *map(_load, others)], script.help, taken, as_page=False)


def main_of_all(paths: Iterable[Path], help: str) -> None:
    """Run the scripts at `paths` as one command with this `help`, and write the pages that have them all."""
    # Some tables compare encoders or epochs, so no other override suits them all.
    _run(list(map(_load, paths)), help, taken=("seeds",), as_page=True)


def _load(path: Path) -> Script:
    names = runpy.run_path(str(path))
    return Script(names["build"], names.get("STUDY", SilvaStudy))


def _run(all_scripts: Sequence[Script], help: str, taken: Collection[str], *, as_page: bool) -> None:
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

    def option(name: str, help: str, **more: Any) -> Any:
        return Option(help=help, hidden=name not in taken, **more)

    @app.command(help=help)
    def command(
        train: Annotated[bool, Option("--train", help="Make the missing runs first. Resumes.")] = False,
        profile: Annotated[
            Literal["thesis", "multilingual", "cpu", "smoke"] | None,
            Option(
                case_sensitive=False,
                help="From the most faithful to the cheapest. multilingual is the thesis's protocol without BERTimbau. "
                "Default: thesis with --train, else the most faithful one stored.",
            ),
        ] = None,
        results: Annotated[
            Path | None, Option(file_okay=False, help="Default: results/, and results/smoke/ for smoke.")
        ] = None,
        dry_run: Annotated[bool, Option("--dry-run", help="Say what --train would cost, and stop.")] = False,
        rescore: Annotated[bool, Option("--rescore", help="Score the stored predictions again.")] = False,
        jobs: Annotated[int, Option(min=1, help="Train so many runs at once, on this machine's GPUs or cores.")] = 1,
        scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Train on this Dask cluster.")] = None,
        only: Annotated[
            list[str] | None, option("only", "The rows or columns with all these words. Repeatable.", metavar="WORDS")
        ] = None,
        encoder: Annotated[str | None, option("encoder", "A Hugging Face name, NAME@REVISION, or a folder.")] = None,
        epochs: Annotated[int | None, option("epochs", "In place of the profile's.", min=1)] = None,
        seeds: Annotated[int | None, option("seeds", "How many, counted from 0.", min=1)] = None,
        word_lists: Annotated[Path | None, option("word_lists", "A TOML file for the lexical feature.")] = None,
        word: Annotated[str | None, option("word", "Any word of First HAREM. Default: Santos.")] = None,
        corpus: Annotated[
            str | None, option("corpus", f"A file, a folder or a name. Default: {DEFAULT_CORPUS}.")
        ] = None,
        min_mentions: Annotated[
            int | None, option("min_mentions", "Tables 5 to 7 drop the labels with fewer. Default: 50.", min=1)
        ] = None,
    ) -> None:
        options = {
            "only": only or None,
            "encoder": encoder,
            "epochs": epochs,
            "seeds": seeds,
            "word_lists": word_lists,
            "word": word,
            "corpus": corpus,
            "min_mentions": min_mentions,
        }
        with errors_as_messages():
            scripts = _with_options(all_scripts, results, options, taken)
            if scheduler and jobs > 1:
                raise KerasNerError("Give --jobs or --scheduler, not both: a cluster has its own workers.")
            if encoder:
                resolve_encoder(encoder, online=train or dry_run)

            chosen = PROFILES[profile] if profile else None
            failures = []
            if train or dry_run:
                chosen = chosen or THESIS
                missing = _announce_the_cost(scripts, chosen)
                if dry_run:
                    return
                failures = _train(scripts, chosen, missing, jobs, scheduler)
            if corpus or min_mentions:
                _count_splits(scripts, chosen)
            if rescore:
                _rescore(scripts, chosen)
            _write(scripts, chosen, as_page=as_page)
            if failures:
                lines = ["These runs failed, and the same command tries them again:", *failures]
                raise KerasNerError("\n  ".join(lines))

    app()


def _with_options(
    scripts: Sequence[Script], results: Path | None, options: dict[str, Any], taken: Collection[str]
) -> list[Script]:
    overrides = {name: value for name, value in options.items() if value is not None}
    for name in overrides:
        if name not in taken:
            raise KerasNerError(f"This script does not take --{name.replace('_', '-')}. See its --help.")
    only = overrides.pop("only", ())
    if only:
        scripts = scripts[:1]  # the others have other rows
    return [replace(script, results=results, only=only, overrides=overrides) for script in scripts]


def _missing(scripts: Sequence[Script], profile: Profile) -> list[Run]:
    by_name = {}
    for script in scripts:
        for run in script.study(profile).missing:
            by_name[run.name] = run
    return list(by_name.values())


def _announce_the_cost(scripts: Sequence[Script], profile: Profile) -> list[Run]:
    """Returns the runs that it is the cost of."""
    missing = _missing(scripts, profile)
    cost = estimate([run.needs() for run in missing])
    print(f"Profile {scripts[0].study(profile).label}. {cost}", flush=True)
    return missing


def _train(
    scripts: Sequence[Script], profile: Profile, runs: Sequence[Run], jobs: int, scheduler: str | None
) -> list[str]:
    """Returns a line for each run that failed."""
    if not runs:
        return []
    try:
        return sweep(runs, scripts[0].store(profile), jobs=jobs, scheduler=scheduler)
    except EncoderUnavailableError as error:
        advice = "Check the name and the network."
        if len(scripts) == 1:
            advice = "Check the name and the network, or give a copy with --encoder FOLDER."
        if error.encoder != BERT_ML and any(map(_can_use_multilingual_bert, scripts)):
            advice += " For multilingual BERT, give --profile multilingual or --profile cpu, and no --encoder."
        raise KerasNerError(f"{error} {advice}") from error


def _can_use_multilingual_bert(script: Script) -> bool:
    overrides = {name: value for name, value in script.overrides.items() if name != "encoder"}
    encoders = [run.needs().encoder for run in replace(script, overrides=overrides).study(CPU).planned]
    return any(encoder and encoder.name == BERT_ML for encoder in encoders)


def _count_splits(scripts: Sequence[Script], profile: Profile | None) -> None:
    """Nobody has stored the splits of a user's corpus or threshold, and they take seconds."""
    quick_runs = [run for run in _missing(scripts, profile or THESIS) if run.quick]
    make_in_turn(quick_runs, scripts[0].store(profile))


def _rescore(scripts: Sequence[Script], profile: Profile | None) -> None:
    profiles = [profile] if profile else FOR_RESULTS
    runs = []
    for script in scripts:
        for each_profile in profiles:
            runs += script.study(each_profile).planned
    checked = scripts[0].store(profile).rescore(runs)
    if not checked:
        raise KerasNerError(f"{scripts[0].folder(profile)} holds no runs to score again.")
    console.print(f"Runs scored again from their predictions: {checked}. All give their stored scores.")


def _write(scripts: Sequence[Script], profile: Profile | None, *, as_page: bool) -> None:
    """Write every script's files. Then write the pages that have them all, or else show the first script's tables."""
    pages_by_folder = defaultdict(list)
    for script in scripts:
        views = script.views(profile)
        if script is scripts[0] and not as_page:
            terminal.show(list(views.values())[-1])
        heading = script.help.splitlines()[0].removesuffix(".")
        for folder, sections in views.items():
            paths = output.write(sections, folder, script.path.stem)
            _say_written(paths if len(scripts) == 1 else paths[:1])
            pages_by_folder[folder].append(Page(script.path.stem, heading, sections))
    if as_page:
        for folder, pages in pages_by_folder.items():
            _say_written(results_page.write(pages, folder))


def _say_written(paths: Iterable[Path]) -> None:
    for path in paths:
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        console.print(f"Wrote {shown}")

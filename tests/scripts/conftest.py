import runpy
import sys
from pathlib import Path

import pandas as pd
import pytest

from keras_ner.cli.reproduce import main

ROOT = Path(__file__).parents[2]


def pytest_generate_tests(metafunc):
    if "script" in metafunc.fixturenames:
        metafunc.parametrize("script", sorted(path.stem for path in (ROOT / "reproduce").glob("*.py")))


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def command():
    """A script's command line, for a process of its own."""
    return lambda script, *options: [sys.executable, str(ROOT / f"reproduce/{script}.py"), *map(str, options)]


@pytest.fixture
def run_script(capsys):
    """Runs a script in this process: (exit status, all that it printed)."""

    def run_script(script, *options):
        with pytest.raises(SystemExit) as ended:
            path = script if isinstance(script, Path) else ROOT / f"reproduce/{script}.py"
            main(runpy.run_path(str(path))["build"], list(map(str, options)))
        return ended.value.code, "".join(capsys.readouterr())

    return run_script


@pytest.fixture(scope="session")
def table():
    return lambda results, script: pd.read_csv(results / f"tables/{script}.csv", index_col=["row", "column"])


@pytest.fixture(scope="session")
def corpora(fetch):
    from keras_ner.corpus import catalogue

    for file in (
        catalogue.FIRST_HAREM,
        catalogue.MINI_HAREM,
        catalogue.MACMORPHO,
        *catalogue.ULYSSES_COMMENTS,
        *catalogue.SOUZA_MINI_HAREM.values(),
    ):
        fetch(file)

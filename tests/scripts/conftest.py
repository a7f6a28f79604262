import io
import runpy
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def command():
    """A script's command line, for a process of its own."""
    return lambda script, *options: [sys.executable, str(ROOT / f"reproduce/{script}.py"), *map(str, options)]


@pytest.fixture(scope="session")
def run_script():
    """Runs a script in this process: (exit status, all that it printed)."""

    def run_script(script, *options):
        path, printed = script if isinstance(script, Path) else ROOT / f"reproduce/{script}.py", io.StringIO()
        with pytest.MonkeyPatch.context() as patch, redirect_stdout(printed), redirect_stderr(printed):
            patch.setattr(sys, "argv", [str(path), *map(str, options)])
            patch.syspath_prepend(path.parent)
            with pytest.raises(SystemExit) as ended:
                runpy.run_path(str(path), run_name="__main__")
        return ended.value.code, printed.getvalue()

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
        catalogue.FIRST_HAREM_XML,
        catalogue.MINI_HAREM_XML,
        catalogue.MACMORPHO,
        *catalogue.ULYSSES_COMMENTS,
        *catalogue.SOUZA_MINI_HAREM.values(),
    ):
        fetch(file)

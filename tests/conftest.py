import io
import json
import os
import re
import runpy
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from safetensors.numpy import load_file, save_file

from keras_ner.corpus.document import Document
from keras_ner.corpus.tags import with_tags
from keras_ner.encoders.tiny import tiny_encoder_folder
from keras_ner.errors import KerasNerError

ROOT = Path(__file__).parents[1]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """The two workers inherit these. Their models are tiny, so more threads would only wait for each other."""
    for name in ("OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS"):
        os.environ.setdefault(name, "1")
    # XLA would take longer to optimise a tiny model's machine code than to run it.
    os.environ.setdefault("XLA_FLAGS", "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true")


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that the workers end together."""
    slowest = {"scripts", "commands", "docs", "test_other_backends", "test_pinned_runs"}
    items.sort(key=lambda item: slowest.isdisjoint((item.path.parent.name, item.path.stem)))


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Tests write to a cache of their own. Downloaded corpora stay where the user keeps them."""
    from keras_ner.corpus.catalogue import data_folder

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KERAS_NER_DATA", str(data_folder().resolve()))
        patch.setenv("KERAS_NER_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KERAS_NER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def fetch():
    """Gets a corpus file or an encoder. Without a network the test is skipped, except in CI."""

    def fetch(source):
        try:
            return source.fetch()
        except KerasNerError as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(str(error))

    return fetch


@pytest.fixture(scope="session")
def shallow_encoder(tmp_path_factory):
    """The tiny encoder with its first block alone. Compiling a fine-tuner takes seconds for each block."""
    folder = shutil.copytree(tiny_encoder_folder(), tmp_path_factory.mktemp("shallow") / "encoder")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 1}))
    weights = load_file(folder / "model.safetensors")
    kept = {name: weights[name] for name in weights if name.startswith(("embeddings.", "encoder.layer.0."))}
    save_file(kept, folder / "model.safetensors")
    return str(folder)


@pytest.fixture(scope="session")
def tagged():
    """A document from text like `Zulmira/B-PES chegou`."""

    def tagged(text, id="1"):
        pairs = [token.partition("/") for token in text.split()]
        return with_tags(Document.from_words(id, [word for word, _, _ in pairs]), [tag or "O" for _, _, tag in pairs])

    return tagged


@pytest.fixture(scope="session")
def golden():
    """The reference stack's values, with the module that makes its inputs."""
    folder = Path(__file__).with_name("golden")
    inputs = SimpleNamespace(**runpy.run_path(str(folder / "inputs.py")))
    return SimpleNamespace(inputs=inputs, **json.loads((folder / "values.json").read_text()))


@pytest.fixture(scope="session")
def fixtures():
    """Files in released formats. Every later release must open them, so they are never made again."""
    return Path(__file__).with_name("fixtures")


@pytest.fixture(scope="session")
def offline():
    """The opening of a program that then fails if it reaches for the network."""
    return """
import sys
def forbid_the_network(event, arguments):
    assert not event.startswith(("socket.connect", "socket.getaddrinfo")), event
sys.addaudithook(forbid_the_network)
"""


@pytest.fixture(scope="session")
def anchor_of():
    """A heading's anchor, as GitHub makes it."""
    return lambda heading: re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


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

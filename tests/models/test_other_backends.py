"""A process has one Keras backend, so the tests in `on_pytorch.py` and `on_jax.py` run in their own."""

import json
import os
import subprocess
import sys
from importlib import util
from pathlib import Path

import pytest

from keras_ner.encoders.families import choose_backend
from keras_ner.errors import KerasNerError


@pytest.fixture
def deberta(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "deberta-v2"}))
    return tmp_path


def test_without_pytorch_the_message_gives_the_install_command(deberta, monkeypatch):
    monkeypatch.setattr(util, "find_spec", lambda name: None)
    with pytest.raises(KerasNerError, match=r'pip install -e "\.\[torch\]"'):
        choose_backend(deberta)


def test_if_keras_runs_on_tensorflow_already_the_message_says_what_to_do(deberta, monkeypatch):
    import keras_ner.layers  # noqa: F401

    monkeypatch.setattr(util, "find_spec", lambda name: True)
    with pytest.raises(KerasNerError, match=r"already runs on tensorflow\. Restart Python"):
        choose_backend(deberta)


def assert_tests_pass(*names, environment):
    command = [sys.executable, "-m", "pytest", "-n0", "-q", "--tb=short", "-m", "", *names]
    done = subprocess.run(command, cwd=Path(__file__).parent, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_everything_on_the_pytorch_backend():
    environment = {name: value for name, value in os.environ.items() if name != "KERAS_BACKEND"}
    assert_tests_pass("on_pytorch.py", environment=environment)


@pytest.mark.slow
def test_the_three_models_on_the_jax_backend():
    old_models = "../commands/test_with_a_model.py::test_a_model_of_format_1_predicts_what_it_did_when_it_was_saved"
    environment = {**os.environ, "KERAS_BACKEND": "jax", "JAX_DISABLE_MOST_OPTIMIZATIONS": "1"}  # compiles sooner
    assert_tests_pass("on_jax.py", old_models, environment=environment)

"""A change of results must raise the model's behaviour version, or else stored runs would pass for today's."""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from keras_ner.cache import CacheEntry
from keras_ner.models import BEHAVIOUR_VERSIONS, train_model
from keras_ner.models.training import TrainingLog
from keras_ner.settings import model_name

PINNED = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("pinned_runs.py"))))
QUICK = ("bilstm", "bert in parts", "word-bilstm")


def tiers(names):
    return [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in names]


def check(name, tagger, test, fixtures):
    expected = json.loads((fixtures / "pinned-runs.json").read_text())[name]
    outcome = PINNED.outcome(tagger, test)
    assert BEHAVIOUR_VERSIONS[model_name(tagger.config)] == expected["version"]
    assert outcome["history"] == [pytest.approx(epoch, rel=2e-3, abs=2e-5) for epoch in expected["history"]]
    assert outcome["entities"] == expected["entities"]
    assert outcome["confidences"] == pytest.approx(expected["confidences"], abs=2e-3)


@pytest.mark.parametrize("name", tiers(PINNED.CONFIGS))
def test_a_tiny_run_gives_its_pinned_losses_and_predictions(name, fixtures):
    config, training, keywords, test = PINNED.arguments(name)
    check(name, train_model(config, training, **keywords), test, fixtures)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["bilstm", "word-bilstm", "cnn"])
def test_it_gives_them_too_when_it_is_killed_and_resumed(name, fixtures, empty_cache, monkeypatch):
    """`test_fine_tuner.py` resumes the fine-tuner, with an encoder that compiles sooner."""

    def killed_in_the_second_epoch(log, measures):
        if log.history:
            raise KeyboardInterrupt
        end_epoch(log, measures)

    config, training, keywords, test = PINNED.arguments(name)
    checkpoint = CacheEntry("checkpoints", "pinned", ".npz")
    end_epoch = TrainingLog.end_epoch
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TrainingLog, "end_epoch", killed_in_the_second_epoch)
        train_model(config, training, checkpoint=checkpoint, **keywords)
    assert checkpoint.find()
    check(name, train_model(config, training, checkpoint=checkpoint, **keywords), test, fixtures)

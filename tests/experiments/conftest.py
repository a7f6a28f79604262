import pytest

from keras_ner.corpus.scenario import SELECTIVE, TOTAL
from keras_ner.evaluation.scores import Counts
from keras_ner.experiments import store as store_module
from keras_ner.experiments.bilstm_run import BiLSTMRun
from keras_ner.experiments.run import Outcome
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.experiments.store import RunStore, pack
from keras_ner.settings import ALL_FEATURES, BiLSTMConfig


@pytest.fixture
def store(tmp_path):
    return RunStore(tmp_path / "results")


@pytest.fixture
def invent(store, monkeypatch):
    """Stores a run with a chosen F1, without training or a corpus."""
    monkeypatch.setattr(store_module, "hardware", dict)
    monkeypatch.setattr(store_module, "versions", dict)
    monkeypatch.setattr(BiLSTMRun, "score", lambda run, predictions: {"PES": Counts(predictions["hits"], 1000, 1000)})
    return lambda run, f1=70: store.write(run, pack(run, Outcome({"hits": round(10 * f1)}), seconds=1))


@pytest.fixture
def study(store):
    """Table 6.10's, in a profile."""
    models = {"BiLSTM": BiLSTMConfig(), "BiLSTM+features": BiLSTMConfig(features=ALL_FEATURES)}

    def study(profile, *only):
        made = SilvaStudy(profile, store, only)
        made.runs(models, scenarios=(TOTAL, SELECTIVE))
        return made

    return study

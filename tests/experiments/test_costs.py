import pytest

from keras_ner.encoding.pieces import PieceTokenizer
from keras_ner.encoding.source import resolve_encoder
from keras_ner.encoding.windows import Windowing
from keras_ner.experiments import costs
from keras_ner.experiments.costs import Needs, estimate, training_needs
from keras_ner.experiments.datasets import DEFAULT_CORPUS, ChavesSplit
from keras_ner.settings import BERT_ML, BiLSTMConfig


@pytest.fixture
def slow_machine(monkeypatch):
    monkeypatch.setattr(costs, "_slowness", lambda: 2.5)


def test_the_estimate_is_for_the_machine_at_hand(slow_machine):
    text = estimate([Needs(3600, (), shared_work={"encoding": 240})] * 2)
    assert text.splitlines()[:2] == [
        "Runs to train: 2, in about 5.0 h on this machine's CPU.",
        "Once, unless it is cached: encoding, 10 min.",
    ]


@pytest.mark.parametrize(("has_bfloat16", "hours"), [(False, "7.5 h"), (True, "5.0 h")])
def test_mixed_precision_counts_only_where_the_processor_has_it(slow_machine, monkeypatch, has_bfloat16, hours):
    monkeypatch.setattr(costs, "processor_has_bfloat16", lambda: has_bfloat16)
    assert hours in estimate([Needs(3 * 3600, (), mixed_precision=True)])


@pytest.mark.slow
def test_the_disk_for_a_corpus_of_short_texts_is_that_of_their_real_windows(fetch):
    split = ChavesSplit(corpus=DEFAULT_CORPUS, documents=None, method="stratified", seed=0)
    for file in split.files:
        fetch(file)
    tokenizer = PieceTokenizer(fetch(resolve_encoder(BERT_ML)))
    windowing = Windowing(size=128, stride=64)
    windows = sum(len(windowing.cut(tokenizer.split(document.words).ids, 0)) for document in split.cleaned)
    four_layers_in_float32 = windows * 128 * 4 * 768 * 4
    needs = training_needs(BiLSTMConfig(encoder=BERT_ML), split)
    assert needs.cache_bytes == pytest.approx(four_layers_in_float32, rel=0.1)


@pytest.mark.slow
def test_another_process_measures_the_machine():
    assert 0.001 < costs._slowness() < 1000  # in the reference machine's units, on any machine

import pytest

from keras_ner.corpus.catalogue import FIRST_HAREM, MINI_HAREM
from keras_ner.experiments.bilstm_run import BiLSTMRun
from keras_ner.experiments.harem import Harem
from keras_ner.experiments.long_run import LongRun
from keras_ner.settings import TINY_ENCODER, BiLSTMConfig


def test_each_stop_gives_what_a_run_of_that_length_gives_also_after_an_interruption(fetch, empty_cache, monkeypatch):
    def settings(epochs):
        return BiLSTMConfig(encoder=TINY_ENCODER, units=16, epochs=epochs)

    def train_once(run, own):
        if own.epochs > 1:
            raise KeyboardInterrupt
        return BiLSTMRun._train(run, own)

    fetch(FIRST_HAREM), fetch(MINI_HAREM)
    run = LongRun(settings(2), harem := Harem(documents=2), stops=(1, 2))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(LongRun, "_train", train_once)
        run.execute()
    alone = {str(epochs): BiLSTMRun(settings(epochs), harem).execute().predictions for epochs in (1, 2)}
    assert run.execute().predictions == alone
    assert alone["1"] != alone["2"]

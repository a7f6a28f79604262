import pickle
from dataclasses import replace

import pytest

import keras_ner
from keras_ner.experiments import harem
from keras_ner.experiments.datasets import ChavesSplit


@pytest.fixture
def write_corpus(tmp_path, tagged):
    def write_corpus(label):
        documents = [tagged(f"Zulmira/B-{label} chegou {number}", str(number)) for number in range(10)]
        keras_ner.write(documents, tmp_path / "corpus.jsonl")

    return write_corpus


@pytest.mark.parametrize("name", ["corpus.jsonl", "."])
def test_a_corpus_that_changes_is_read_anew_by_the_next_split_and_not_under_an_earlier_one(
    write_corpus, tmp_path, name
):
    write_corpus("PES")
    earlier = ChavesSplit(corpus=str(tmp_path / name))
    identity = earlier.identity

    write_corpus("LOC")
    later = ChavesSplit(corpus=str(tmp_path / name))
    assert later.training()[0].entities[0].label == "LOC"
    assert later.identity != identity
    assert earlier.training()[0].entities[0].label == "PES"
    assert earlier.identity == identity


def test_a_split_that_goes_to_a_worker_carries_no_text(write_corpus, tmp_path):
    write_corpus("PES")
    split = ChavesSplit(corpus=str(tmp_path / "corpus.jsonl"))
    split.training()
    assert b"Zulmira" not in pickle.dumps(split)


def test_a_trial_divides_first_harem_and_never_reads_mini_harem(fetch, monkeypatch):
    fetch(harem.FIRST_HAREM)
    monkeypatch.setattr(harem, "MINI_HAREM", replace(harem.MINI_HAREM, name="absent"))
    trial = harem.Harem(trial=True, in_other_cases=True)
    training, test = ({document.id for document in part} for part in (trial.training(), trial.test()))
    assert (len(training), len(test), len(training | test)) == (97, 32, 129)
    in_capitals = trial.further_tests()["in upper case"]
    assert [document.text for document in in_capitals] == [document.text.upper() for document in trial.test()]
    assert [document.entities for document in in_capitals] == [document.entities for document in trial.test()]
    assert not test & {document.id for document in in_capitals}  # predictions are stored by id

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import keras_ner
from keras_ner.corpus.catalogue import ULYSSES_COMMENTS
from keras_ner.corpus.split import divide, hold_out, set_aside
from keras_ner.corpus.stratification import _ABSENCE, _change_of_cost

SHARES = np.array([0.7, 0.1, 0.2])


@pytest.fixture(scope="module")
def comments(fetch):
    for file in ULYSSES_COMMENTS:
        fetch(file)
    return keras_ner.split("ulysses-comments", ratios=(1, 0, 0)).train


def test_each_label_of_a_skewed_corpus_keeps_the_ratios_and_seeds_differ(comments):
    tested = []
    for seed in range(20):
        parts = divide(comments, (70, 10, 20), "stratified", seed)
        held = [Counter(entity.label for document in part for entity in document.entities) for part in parts]
        for label, total in sum(held, Counter()).items():
            shares = np.array([counts[label] / total for counts in held])
            assert total < 50 or abs(shares - SHARES).max() <= 0.02
            assert total < 10 or shares.all()
        assert [len(part) / len(comments) for part in parts] == pytest.approx(SHARES, abs=0.01)
        tested.append({document.id for document in parts.test})
    assert len(tested[0] & tested[1]) < len(tested[0]) / 2


@given(
    st.lists(st.lists(st.sampled_from("ABC"), max_size=4), min_size=1, max_size=20),
    st.sampled_from([(70, 10, 20), (4, 0, 1), (1, 1, 1)]),
    st.sampled_from(["stratified", "shuffled", "in-order"]),
    st.integers(0, 99),
)
def test_every_document_is_in_one_part_whole_and_a_seed_repeats(tagged, mentions, ratios, method, seed):
    documents = [tagged(" ".join(f"x/B-{label}" for label in own), f"{n:02}") for n, own in enumerate(mentions)]
    parts = divide(documents, ratios, method, seed)
    joined = [document for part in parts for document in part]
    assert (joined if method == "in-order" else sorted(joined, key=lambda document: document.id)) == documents
    assert all(ratio or not part for ratio, part in zip(ratios, parts, strict=True))
    assert parts == divide(documents, ratios, method, seed)


def test_a_label_of_one_document_is_trained_on_and_one_of_three_reaches_every_part(tagged):
    texts = ["x/B-ONE", *["x/B-THREE"] * 3, *["x/B-MANY"] * 16]
    for seed in range(10):
        parts = divide(list(map(tagged, texts)), (70, 10, 20), "stratified", seed)
        labels = [{entity.label for document in part for entity in document.entities} for part in parts]
        assert labels == [{"ONE", "THREE", "MANY"}, {"THREE", "MANY"}, {"THREE", "MANY"}]


def test_the_change_of_cost_equals_brute_force():
    counts = np.random.default_rng(0).poisson(0.6, (9, 5)).astype(float)
    parts, totals = np.arange(9) // 3, counts.sum(axis=0)

    def held(parts):
        return np.array([counts[parts == part].sum(axis=0) for part in range(3)])

    def cost(parts):
        errors = (np.minimum(totals, 100) * (held(parts) / totals - SHARES[:, None]) ** 2).sum()
        return errors + _ABSENCE * ((1 + SHARES[:, None]) * (held(parts) == 0)).sum()

    change = _change_of_cost(counts[:3], counts[6:], held(parts), SHARES, 0, 2)
    for one, other in np.ndindex(3, 3):
        swapped = parts.copy()
        swapped[[one, 6 + other]] = 2, 0
        assert change[one, other] == pytest.approx(cost(swapped) - cost(parts), abs=1e-5)


@given(st.integers(0, 1000))
def test_a_round_holds_out_13_of_129_whole_documents(seed):
    kept, held_out = hold_out(range(129), 0.1, seed)
    assert len(held_out) == 13
    assert sorted(kept + held_out) == list(range(129))
    assert hold_out(range(129), 0.1, seed)[1] == held_out != hold_out(range(129), 0.1, seed + 1)[1]


@given(st.integers(0, 1000))
def test_a_users_split_keeps_duplicates_together_and_every_label_in_training(tagged, seed):
    texts = [f"caso {number} Ana/B-PES" for number in range(8)]
    documents = [tagged(text) for text in (*texts, *map(str.upper, texts), "em Faro/B-LOC")]
    kept, held_out = set_aside(documents, 0.4, seed)
    assert len(kept) + len(held_out) == 17 and held_out
    assert not {d.text.lower() for d in kept} & {d.text.lower() for d in held_out}
    assert documents[-1] in kept

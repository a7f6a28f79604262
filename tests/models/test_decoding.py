import tracemalloc
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_ner.corpus.tags import may_follow
from keras_ner.models import decoding
from keras_ner.models.decoding import best_tags
from keras_ner.models.inputs import TagNumbers

TAGS = TagNumbers(["PES"], spurious=False)


def by_brute_force(scores, transitions):
    """The best path, and the probability of each of its tags."""
    paths = np.array(list(product(range(scores.shape[1]), repeat=len(scores))))
    before = np.column_stack([np.full(len(paths), -1), paths[:, :-1]])
    weights = np.exp((scores[np.arange(len(scores)), paths] + transitions[before, paths]).sum(axis=1))
    best = paths[weights.argmax()]
    return best, weights @ (paths == best) / weights.sum()


@given(st.lists(st.integers(1, 5), min_size=1, max_size=6), st.integers(0, 999), st.booleans(), st.booleans())
def test_passages_decoded_together_get_what_brute_force_gives_each(lengths, seed, legal_only, in_groups):
    random = np.random.default_rng(seed)
    scores = 2 * random.normal(size=(sum(lengths), 3))
    transitions = random.normal(size=(4, 3))
    if legal_only:
        transitions[~TAGS.legal_transitions()] = -np.inf
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "_MOST_TAG_PAIRS", 24 if in_groups else 10**6)
        tags, probabilities = best_tags(scores, lengths, transitions)
    expected = [by_brute_force(part, transitions) for part in np.split(scores, np.cumsum(lengths)[:-1])]
    assert tags.tolist() == np.concatenate([path for path, _ in expected]).tolist()
    assert probabilities == pytest.approx(np.concatenate([shares for _, shares in expected]))


def test_a_long_text_gets_the_crf_layers_path_and_probabilities():
    from keras_ner.layers import CRF

    random = np.random.default_rng(0)
    scores = 8 * random.normal(size=(3000, 3)).astype(np.float32)
    crf = CRF()
    crf.build(scores.shape)
    crf.transitions.assign(random.normal(size=(3, 3)))
    allowed = TAGS.legal_transitions()
    transitions = np.where(allowed, np.vstack([crf.transitions.numpy(), np.zeros(3)]), -np.inf).astype(np.float32)
    tags, probabilities = best_tags(scores, [3000], transitions)
    arguments = scores[None], np.ones((1, 3000), bool), allowed
    assert tags.tolist() == np.array(crf.decode(*arguments))[0].tolist()
    assert probabilities == pytest.approx(np.array(crf.marginals(*arguments))[0, np.arange(3000), tags], abs=1e-4)
    assert all(map(may_follow, ["O", *TAGS.decode(tags)], TAGS.decode(tags)))


def test_no_words_get_no_tags():
    tags, probabilities = best_tags(np.zeros((0, 3)), [], np.zeros((4, 3)))
    assert (len(tags), len(probabilities)) == (0, 0)


def test_memory_does_not_grow_with_the_number_of_passages(monkeypatch):
    monkeypatch.setattr(decoding, "_MOST_SCORES", 10_000)
    scores = np.random.default_rng(0).normal(size=(20_000, 50)).astype(np.float32)
    tracemalloc.start()
    decoding.best_tags(scores, [20] * 1000, np.zeros((51, 50), np.float32))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < scores.nbytes / 2

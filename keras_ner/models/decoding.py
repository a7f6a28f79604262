"""From a score per word and tag to each word's tag, and from the tags to entities.

Viterbi and forward-backward are in NumPy here, so that tagging can do without Keras. The tests hold them to the
`CRF` layer. Many passages are decoded at once: each step handles the next word of every passage that has one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from keras_ner.corpus.document import Document, Span
from keras_ner.corpus.tags import spans_of_tags, with_token_spans
from keras_ner.models.words import on_own_tokens, passages
from keras_ner.settings import Config

# These bound the memory of decoding.
_MOST_TAG_PAIRS = 2**21  # that Viterbi weighs in one step
_MOST_SCORES = 2**22  # in a group of passages


def best_tags(
    scores: np.ndarray, lengths: Sequence[int], transitions: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The number of each word's tag, and that tag's probability.

    Args:
        scores: (words, tags), for the words of one passage after another.
        lengths: how many words each passage has, at least one.
        transitions: (tags + 1, tags). Row i holds what each tag scores after tag i, and the last row what it scores
            first in a passage. Minus infinity rules a tag out. With None, each word gets its best tag on its own.
    """
    tags = np.zeros(len(scores), int)
    probabilities = np.zeros(len(scores))
    tag_count = scores.shape[1]
    if transitions is None:
        lengths = [1] * len(scores)  # no word depends on another
        most_passages = len(scores)
    else:
        factors = np.exp(transitions, dtype=np.float64)
        most_passages = _MOST_TAG_PAIRS // tag_count**2

    first_word = 0
    for group in _groups(lengths, most_passages, most_words=_MOST_SCORES // tag_count):
        words = slice(first_word, first_word + sum(group))
        group_scores = scores[words] - scores[words].max(axis=1, keepdims=True)
        weights = np.exp(group_scores, dtype=np.float64)  # each row is proportional to the word's probabilities
        if transitions is None:
            tags[words] = group_scores.argmax(axis=1)
        else:
            steps = _steps(np.array(group))
            tags[words] = _viterbi(group_scores, steps, transitions)
            weights = _forward_backward(weights, steps, factors)
        probabilities[words] = weights[np.arange(len(weights)), tags[words]] / weights.sum(axis=1)
        first_word = words.stop
    return tags, probabilities


def with_entities(
    document: Document, as_read: Document, config: Config, tags: Sequence[str], probabilities: np.ndarray
) -> Document:
    """The `document` with the entities that the tags spell.

    An entity is as certain as its least certain word, and so is the document.

    Args:
        document: as the user gave it.
        as_read: the same text with the words that the model read.
        config: the model's, which says where entities must end.
        tags: one for each of those words.
        probabilities: that of each tag.
    """

    def certainty(words: slice) -> float:
        return round(float(probabilities[words].min(initial=1)), 4)

    spans = []  # with offsets in words
    for passage in passages(as_read, config):
        for start, end, label in spans_of_tags(tags[passage]):
            words = slice(passage.start + start, passage.start + end)
            spans.append(Span(words.start, words.stop, label, score=certainty(words)))
    tagged = on_own_tokens(document, with_token_spans(as_read, spans).entities, config)
    return replace(tagged, confidence=certainty(slice(None)))


def _groups(lengths: Sequence[int], most_passages: int, most_words: int) -> Iterator[list[int]]:
    """The `lengths` of the passages, in groups within both limits. A passage that is too long goes alone."""
    group: list[int] = []
    words = 0
    for length in lengths:
        if group and (len(group) >= most_passages or words + length > most_words):
            yield group
            group = []
            words = 0
        group.append(length)
        words += length
    if group:
        yield group


def _steps(lengths: np.ndarray) -> list[np.ndarray]:
    """Step t lists the place of word t of each passage. The longest passages come first, so the lists only shrink."""
    order = np.argsort(-lengths, kind="stable")
    starts = (np.cumsum(lengths) - lengths)[order]
    going = np.searchsorted(-lengths[order], -np.arange(lengths.max()))  # how many passages have a word t
    return [starts[:count] + step for step, count in enumerate(going)]


def _viterbi(scores: np.ndarray, steps: list[np.ndarray], transitions: np.ndarray) -> np.ndarray:
    """The tags of each passage's best path. The `scores` are overwritten."""
    following, first = transitions[:-1], transitions[-1]
    best = scores  # comes to hold the score of the best path that ends in each word and tag
    best[steps[0]] += first
    for before, words in pairwise(steps):
        arriving = (best[before[: len(words)], :, None] + following).max(axis=1)
        # Left in, the total would grow with the text until float32 could not tell two tags apart.
        best[words] += arriving - arriving.max(axis=1, keepdims=True)

    tags = best.argmax(axis=1)  # right for a last word. The others follow from it, going backwards
    for words, before in pairwise(reversed(steps)):
        before = before[: len(words)]
        tags[before] = (best[before] + following.T[tags[words]]).argmax(axis=1)
    return tags


def _forward_backward(weights: np.ndarray, steps: list[np.ndarray], factors: np.ndarray) -> np.ndarray:
    """For each word and tag, a number proportional to the weight of all paths through it.

    `weights` and `factors` are the exponentials of the scores and of the transitions.
    """
    following, first = factors[:-1], factors[-1]
    forward = weights.copy()
    forward[steps[0]] *= first
    for before, words in pairwise(steps):
        forward[words] *= _scaled(forward[before[: len(words)]] @ following)

    backward = np.ones((len(steps[0]), len(first)))  # of each passage's word at the step in hand
    for words, before in pairwise(reversed(steps)):
        going = slice(len(words))
        backward[going] = _scaled((weights[words] * backward[going]) @ following.T)
        forward[before[going]] *= backward[going]
    return forward


def _scaled(weights: np.ndarray) -> np.ndarray:
    """Each row with a sum of 1, so that a long product does not vanish."""
    return weights / weights.sum(axis=1, keepdims=True)

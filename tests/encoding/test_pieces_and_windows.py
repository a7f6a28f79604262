import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from keras_ner.encoding.pieces import PieceTokenizer
from keras_ner.encoding.source import resolve_encoder
from keras_ner.encoding.windows import Windowing
from keras_ner.errors import KerasNerError
from keras_ner.settings import XLM_R


def spelled(tokenizer, words):
    return tokenizer.spell(tokenizer.split(words).ids[1:-1])


def test_a_word_without_pieces_becomes_one_unknown_piece(thesis_tokenizer):
    words = ["\xad", "Jim", "\u200b", "era", "\ufffd", "um"]
    assert spelled(thesis_tokenizer, words) == ["[UNK]", "Jim", "[UNK]", "era", "[UNK]", "um"]


def test_accents_are_kept(thesis_tokenizer):
    assert spelled(thesis_tokenizer, ["avó", "avô"]) == ["avó", "avô"]


def test_a_word_that_looks_like_a_special_token_is_text(thesis_tokenizer):
    assert spelled(thesis_tokenizer, ["[SEP]"]) == ["[", "SEP", "]"]


def test_a_folder_that_does_not_say_whether_it_is_cased_is_refused(tmp_path):
    (tmp_path / "vocab.txt").write_text("[UNK]\n")
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(KerasNerError, match="do_lower_case"):
        PieceTokenizer(tmp_path)


WINDOWINGS = st.integers(1, 12).flatmap(lambda s: st.builds(Windowing, size=st.just(s), stride=st.integers(1, s)))


@given(WINDOWINGS, st.integers(1, 60))
def test_joining_undoes_cutting(windowing, length):
    windows = np.array(windowing.cut(range(length), -1))
    assert windowing.join(windows, length).tolist() == list(range(length))
    assert not (windows[:-1] == length - 1).any()  # no window after the one that reaches the end


@given(WINDOWINGS, st.integers(1, 60))
def test_each_piece_comes_from_the_window_with_most_context(windowing, length):
    windows = windowing.cut(range(length), -1)
    sources = windowing.join(np.indices(np.shape(windows))[0], length)
    for piece in range(length):
        context = {
            number: min(len(window[: window.index(piece)]), len(window[window.index(piece) + 1 :]))
            for number, window in enumerate(windows)
            if piece in window
        }
        assert sources[piece] == max(context, key=context.get)


WRAPPED = st.integers(3, 40).flatmap(
    lambda s: st.builds(Windowing, size=st.just(s), stride=st.integers(1, s - 2), wrapped=st.just(True))
)


@given(WRAPPED, st.integers(2, 150))
def test_wrapped_windows_have_both_special_tokens_and_join_again(windowing, length):
    windows = windowing.cut(range(length), -1)
    for window in windows:
        real = [piece for piece in window if piece >= 0]
        assert (len(window), real[0], real[-1]) == (windowing.size, 0, length - 1)
    assert windowing.join(np.array(windows), length).tolist() == list(range(length))


@given(WINDOWINGS | WRAPPED, st.integers(3, 150))
def test_random_cuts_hold_every_piece_once_in_as_many_windows_each_time(windowing, length):
    draws = [windowing.cut_at_random(range(length), -1, np.random.default_rng(seed)) for seed in range(3)]
    own = slice(1, -1) if windowing.wrapped else slice(None)
    for windows in draws:
        pieces = [[piece for piece in window if piece >= 0][own] for window in windows]
        assert all(pieces)
        assert np.concatenate(pieces).tolist() == list(range(length))[own]
        assert np.shape(windows) == (len(draws[0]), windowing.size)


@pytest.mark.parametrize("length", [130, 254, 300, 1000])
def test_the_borders_move_from_draw_to_draw(length):
    windowing = Windowing(size=128, stride=96, wrapped=True)
    draws = (windowing.cut_at_random(range(length), -1, np.random.default_rng(seed)) for seed in range(10))
    assert len({windows[1][1] for windows in draws}) > 5


def test_xlm_roberta_gets_the_pieces_of_running_text(fetch):
    folder = fetch(resolve_encoder(XLM_R))
    expected = AutoTokenizer.from_pretrained(folder)("Zulmira, a avó, chegou.")["input_ids"]
    assert list(PieceTokenizer(folder).split(["Zulmira", ",", "a", "avó", ",", "chegou", "."]).ids) == expected

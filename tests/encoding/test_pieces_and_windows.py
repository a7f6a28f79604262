import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_ner.encoding.pieces import PieceTokenizer
from keras_ner.encoding.windows import Windowing
from keras_ner.errors import KerasNerError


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

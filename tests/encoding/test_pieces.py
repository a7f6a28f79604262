import json
import shutil

import pytest
from tokenizers import ByteLevelBPETokenizer, Tokenizer, models, normalizers, pre_tokenizers

from keras_ner.encoders.files import SMALL_FILES
from keras_ner.encoding.pieces import PieceTokenizer
from keras_ner.encoding.source import resolve_encoder
from keras_ner.errors import KerasNerError
from keras_ner.settings import XLM_R

VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "João", "Joao", "joão", "joao"]
CASED = normalizers.BertNormalizer(lowercase=False)
UNCASED = normalizers.BertNormalizer(lowercase=True)
UNCASED_WITH_ACCENTS = normalizers.BertNormalizer(lowercase=True, strip_accents=False)


def spelled(tokenizer, words):
    return tokenizer.spell(tokenizer.split(words).ids[1:-1])


def test_a_word_without_pieces_becomes_one_unknown_piece(thesis_tokenizer):
    words = ["\xad", "Jim", "\u200b", "era", "\ufffd", "um"]
    assert spelled(thesis_tokenizer, words) == ["[UNK]", "Jim", "[UNK]", "era", "[UNK]", "um"]


def test_accents_are_kept(thesis_tokenizer):
    assert spelled(thesis_tokenizer, ["avó", "avô"]) == ["avó", "avô"]


def test_a_word_that_looks_like_a_special_token_is_text(thesis_tokenizer):
    assert spelled(thesis_tokenizer, ["[SEP]"]) == ["[", "SEP", "]"]


def test_a_prepared_tokenizer_gives_the_pieces_of_the_one_that_it_was_saved_from(thesis_tokenizer, tmp_path):
    thesis_tokenizer.save(tmp_path / "prepared")
    words = ["Jim", "avó", "[SEP]", "\xad", "Brejolândia", "\ud800"]
    assert PieceTokenizer(tmp_path / "prepared", prepared=True).split(words) == thesis_tokenizer.split(words)


def write_word_pieces(folder, normalizer, stated, family="bert"):
    tokenizer = Tokenizer(models.WordPiece({piece: id for id, piece in enumerate(VOCABULARY)}, unk_token="[UNK]"))
    if normalizer is not None:
        tokenizer.normalizer = normalizer
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "config.json").write_text(json.dumps({"model_type": family}))
    if stated is not None:
        (folder / "tokenizer_config.json").write_text(json.dumps(stated))


@pytest.mark.parametrize("family", ["bert", "distilbert"])
@pytest.mark.parametrize("stated", [None, {"model_max_length": 512}], ids=["no config", "no do_lower_case"])
@pytest.mark.parametrize(
    ("normalizer", "expected"),
    [
        (CASED, "João"),
        (None, "João"),
        (normalizers.BertNormalizer(lowercase=False, strip_accents=True), "Joao"),
        (UNCASED_WITH_ACCENTS, "joão"),
        (normalizers.Sequence([normalizers.NFC(), normalizers.Lowercase()]), "joão"),
        (UNCASED, "joao"),
    ],
)
def test_case_and_accents_are_those_that_tokenizer_json_states(tmp_path, normalizer, stated, family, expected):
    write_word_pieces(tmp_path, normalizer, stated, family)
    assert spelled(PieceTokenizer(tmp_path), ["João"]) == [expected]


@pytest.mark.parametrize(
    ("normalizer", "stated", "expected"),
    [
        (UNCASED, {"do_lower_case": False}, "João"),
        (UNCASED, {"strip_accents": False}, "joão"),
        (CASED, {"do_lower_case": True}, "joao"),
        (UNCASED_WITH_ACCENTS, {"do_lower_case": True}, "joão"),
    ],
)
def test_the_tokenizers_config_decides_what_it_states_and_no_more(tmp_path, normalizer, stated, expected):
    write_word_pieces(tmp_path, normalizer, stated)
    assert spelled(PieceTokenizer(tmp_path), ["João"]) == [expected]


def test_a_saved_model_of_format_1_gets_the_pieces_that_it_was_trained_on(tmp_path):
    write_word_pieces(tmp_path, CASED, None)
    assert spelled(PieceTokenizer(tmp_path, format_1=True), ["João"]) == ["joao"]


@pytest.mark.parametrize("stated", [None, {"model_max_length": 512}], ids=["no config", "no do_lower_case"])
def test_a_vocabulary_that_does_not_say_whether_it_is_cased_is_refused(tmp_path, stated):
    write_word_pieces(tmp_path, CASED, stated)
    (tmp_path / "tokenizer.json").unlink()
    (tmp_path / "vocab.txt").write_text("\n".join(VOCABULARY), encoding="utf-8")
    with pytest.raises(KerasNerError, match="do_lower_case"):
        PieceTokenizer(tmp_path)


@pytest.mark.parametrize("add_prefix_space", [False, True])
def test_roberta_gets_the_pieces_of_running_text_from_a_copy_of_its_small_files(tmp_path, add_prefix_space):
    text = " Zulmira, a avó, chegou."
    reference = ByteLevelBPETokenizer()
    reference.train_from_iterator([text] * 2, special_tokens=["<s>", "<pad>", "</s>", "<unk>"], show_progress=False)
    reference.save_model(str(tmp_path))
    (tmp_path / "config.json").write_text('{"model_type": "roberta"}')
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"add_prefix_space": add_prefix_space}))
    (tmp_path / "copy").mkdir()
    for name in SMALL_FILES:
        if (tmp_path / name).exists():
            shutil.copy(tmp_path / name, tmp_path / "copy")
    words = ["Zulmira", ",", "a", "avó", ",", "chegou", "."]
    assert spelled(PieceTokenizer(tmp_path / "copy"), words) == reference.encode(text).tokens
    PieceTokenizer(tmp_path / "copy").save(tmp_path / "prepared")
    assert spelled(PieceTokenizer(tmp_path / "prepared", prepared=True), words) == reference.encode(text).tokens


@pytest.mark.slow
def test_xlm_roberta_gets_the_pieces_of_running_text(fetch):
    from transformers import AutoTokenizer

    folder = fetch(resolve_encoder(XLM_R))
    expected = AutoTokenizer.from_pretrained(folder)("Zulmira, a avó, chegou.")["input_ids"]
    assert list(PieceTokenizer(folder).split(["Zulmira", ",", "a", "avó", ",", "chegou", "."]).ids) == expected

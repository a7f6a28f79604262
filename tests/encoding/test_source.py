import shutil

import huggingface_hub
import pytest

from keras_ner.encoding.source import EncoderSource, resolve_encoder
from keras_ner.errors import KerasNerError
from keras_ner.settings import TINY_ENCODER, BiLSTMConfig


def test_the_default_is_bertimbau_at_its_revision_with_safetensors():
    expected = "neuralmind/bert-base-portuguese-cased@4a78cfbf83c9c97533dd6d6694ca4323029ff061"
    assert str(resolve_encoder(BiLSTMConfig().encoder)) == expected


def test_a_folder_is_named_by_its_contents_and_not_its_path(tmp_path):
    here, there, edited = (shutil.copytree(resolve_encoder(TINY_ENCODER).fetch(), tmp_path / name) for name in "abc")
    (edited / "tokenizer_config.json").write_text('{"do_lower_case": true}')
    assert str(resolve_encoder(str(here))) == str(resolve_encoder(str(there))) != str(resolve_encoder(str(edited)))


def test_a_folder_without_weights_says_so(tmp_path):
    (tmp_path / "config.json").touch()
    (tmp_path / "vocab.txt").touch()
    with pytest.raises(KerasNerError, match=r"has no model\.safetensors or pytorch_model\.bin"):
        resolve_encoder(str(tmp_path))


def test_a_mistyped_path_is_not_sent_to_the_hub(tmp_path):
    with pytest.raises(KerasNerError, match="neither a folder nor"):
        resolve_encoder(str(tmp_path / "absent"), online=True)


def test_a_failed_download_is_an_error_and_never_another_encoder(monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "snapshot_download", refuse)
    with pytest.raises(KerasNerError, match="Could not download someone/bert"):
        EncoderSource("someone/bert", "0" * 40).fetch()

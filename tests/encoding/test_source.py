import json
import os
import shutil

import huggingface_hub
import pytest

from keras_ner.cache import fingerprint, sha256
from keras_ner.encoding import source
from keras_ner.encoding.source import PREPARED, EncoderSource, resolve_encoder
from keras_ner.errors import KerasNerError
from keras_ner.settings import TINY_ENCODER, BiLSTMConfig


def test_the_default_is_bertimbau_at_its_revision_with_safetensors():
    expected = "neuralmind/bert-base-portuguese-cased@4a78cfbf83c9c97533dd6d6694ca4323029ff061"
    assert str(resolve_encoder(BiLSTMConfig().encoder)) == expected


def test_a_folder_is_named_by_its_contents_and_not_its_path(tmp_path):
    here, there, edited = (shutil.copytree(resolve_encoder(TINY_ENCODER).fetch(), tmp_path / name) for name in "abc")
    (edited / "tokenizer_config.json").write_text('{"do_lower_case": true}')
    assert str(resolve_encoder(str(here))) == str(resolve_encoder(str(there))) != str(resolve_encoder(str(edited)))


@pytest.fixture
def folder(tmp_path):
    """An encoder whose files were written long ago."""
    folder = shutil.copytree(resolve_encoder(TINY_ENCODER).fetch(), tmp_path / "encoder")
    for file in folder.iterdir():
        os.utime(file, (0, 0))
    return folder


def shard(folder):
    (folder / "model.safetensors").rename(folder / "part-1.safetensors")
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": {"any": "part-1.safetensors"}}))
    return folder / "part-1.safetensors"


def test_a_folders_revision_is_the_checksum_that_runs_and_cached_vectors_are_named_by(folder):
    assert resolve_encoder(str(folder)).revision == fingerprint({file.name: sha256(file) for file in folder.iterdir()})


@pytest.mark.parametrize("sharded", [False, True])
def test_new_weights_of_the_same_size_in_the_same_folder_are_seen(folder, sharded):
    weights = shard(folder) if sharded else folder / "model.safetensors"
    revisions = {resolve_encoder(str(folder)).revision}
    for last_bytes in (b"1111", b"2222"):
        weights.write_bytes(weights.read_bytes()[:-4] + last_bytes)
        revisions.add(resolve_encoder(str(folder)).revision)
    assert len(revisions) == 3


def test_unchanged_files_are_read_once(folder, monkeypatch):
    first = resolve_encoder(str(folder))
    monkeypatch.setattr(source, "sha256", None)
    assert resolve_encoder(str(folder)) == first


def test_a_sharded_encoder_is_downloaded_with_its_shards_and_no_other_weights(folder, tmp_path, monkeypatch):
    shard(folder)
    needed = sorted(file.name for file in folder.iterdir())
    (folder / "tf_model.h5").touch()
    snapshot = tmp_path / "hub" / "models--someone--bert" / "snapshots" / ("0" * 40)
    snapshot.mkdir(parents=True)

    def copy_from_the_folder(name, revision, allow_patterns):
        for pattern in allow_patterns:
            for file in folder.glob(pattern):
                shutil.copy(file, snapshot)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", copy_from_the_folder)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    fetched = EncoderSource("someone/bert", "0" * 40).fetch()
    assert sorted(file.name for file in fetched.iterdir()) == needed


def test_a_folder_without_weights_says_so(tmp_path):
    (tmp_path / "config.json").touch()
    (tmp_path / "vocab.txt").touch()
    with pytest.raises(KerasNerError, match=r"has no model\.safetensors or pytorch_model\.bin"):
        resolve_encoder(str(tmp_path))


def test_a_mistyped_path_is_not_sent_to_the_hub(tmp_path):
    with pytest.raises(KerasNerError, match="neither a folder nor"):
        resolve_encoder(str(tmp_path / "absent"), online=True)


def test_a_path_within_a_local_folder_is_not_sent_to_the_hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", None)
    (tmp_path / "encoders").mkdir()
    with pytest.raises(KerasNerError, match="There is no folder encoders/absent"):
        resolve_encoder("encoders/absent", online=True)


def test_a_sentencepiece_file_counts_in_the_revision_only_where_it_is_read(folder):
    def changes_the_revision():
        before = resolve_encoder(str(folder)).revision
        with (folder / "sentencepiece.bpe.model").open("a") as file:
            file.write("more")
        return resolve_encoder(str(folder)).revision != before

    assert changes_the_revision()
    (folder / "tokenizer.json").write_text("{}")
    assert not changes_the_revision()


def test_a_failed_download_is_an_error_and_never_another_encoder(monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "snapshot_download", refuse)
    with pytest.raises(KerasNerError, match="Could not download someone/bert"):
        EncoderSource("someone/bert", "0" * 40).fetch()


def test_a_saved_models_prepared_files_cannot_hand_transformers_a_config(tmp_path):
    source = resolve_encoder(TINY_ENCODER)
    source.save(source.tokenizer(), tmp_path)
    file = tmp_path / PREPARED / "architecture.json"
    stated = json.loads(file.read_text()) | {"transformers_config": '{"attn_implementation": "owner/code"}'}
    file.write_text(json.dumps(stated))
    saved = EncoderSource("folder", "0", tmp_path / "encoder", prepared=tmp_path / PREPARED)
    assert saved.architecture() == source.architecture()

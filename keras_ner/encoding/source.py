"""Which encoder a name stands for, and where its files are."""

import json
import os
import re
import shutil
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from keras_ner.cache import fingerprint, sha256
from keras_ner.encoders.families import choose_backend
from keras_ner.encoders.files import (
    SENTENCEPIECE_FILES,
    SHARD_INDEXES,
    SMALL_FILES,
    WHOLE_WEIGHTS,
    missing_file,
    read_json,
    weight_files,
)
from keras_ner.encoders.tiny import tiny_encoder_folder
from keras_ner.encoding.pieces import PieceTokenizer
from keras_ner.errors import KerasNerError
from keras_ner.settings import BERT_ML, BERT_PT, TINY_ENCODER, XLM_R, XLM_R_LARGE

if TYPE_CHECKING:
    from keras_ner.encoders.weights import Encoder
    from keras_ner.layers.bert_encoder import Architecture

# Pinned, so that run names resolve offline. BERTimbau's main branch has no safetensors; these do.
_REVISIONS = {
    BERT_PT: "4a78cfbf83c9c97533dd6d6694ca4323029ff061",
    "neuralmind/bert-large-portuguese-cased": "e5d64c5ebca2741c7cedf952a24ebc2c34462e60",
    BERT_ML: "3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
    XLM_R: "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    XLM_R_LARGE: "c23d21b0620b635a76227c604d44e43a9f0ee389",
    TINY_ENCODER: "1",
}
PREPARED = "encoder/prepared"  # a saved model's folder for what transformers makes of the encoder's files
_ARCHITECTURE = "architecture.json"


class EncoderUnavailableError(KerasNerError):
    """The hub did not give `encoder`, because of `cause`. No other is ever used in its place."""

    def __init__(self, encoder: str, cause: Exception) -> None:
        super().__init__(f"Could not download {encoder} from Hugging Face ({type(cause).__name__}).")
        self.encoder = encoder


@dataclass(frozen=True)
class EncoderSource:
    """A pretrained encoder, pinned to exact contents."""

    name: str  # the Hugging Face name, or "folder": records hold no local path
    revision: str  # the commit, or a checksum of the folder's files
    local_folder: Path | None = None
    format_1: bool = False  # whether the folder belongs to a saved model of format 1, and is read as that was trained
    prepared: Path | None = None  # a saved model's `PREPARED`, which spares importing transformers for seconds

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}"

    def fetch(self) -> Path:
        """The folder with the encoder's files, downloaded first if need be."""
        if self.local_folder:
            return self.local_folder
        if self.name == TINY_ENCODER:
            return tiny_encoder_folder()
        return self._downloaded() or self._download()

    def fetch_config(self) -> Path:
        """Like `fetch`, but only `config.json` is sure to be in the folder."""
        if self.local_folder or self.name == TINY_ENCODER:
            return self.fetch()
        if not self._cached_folder():
            self._download_files(["config.json"])
        folder = self._cached_folder()
        if folder is None:
            raise KerasNerError(f"{self} has no config.json, so it is not a transformers model.")
        return folder

    def load(self, **kwargs: Any) -> "Encoder":
        """The encoder as a Keras layer. `kwargs` are those of any layer, such as `name` and `trainable`."""
        choose_backend(self.fetch_config())
        from keras_ner.encoders.weights import load_encoder  # starts Keras

        return load_encoder(self.fetch(), self.architecture(), **kwargs)

    def architecture(self) -> "Architecture":
        """The sizes of the network. This starts Keras."""
        from keras_ner.encoders.weights import read_architecture
        from keras_ner.layers.bert_encoder import Architecture

        if self.prepared:
            architecture = Architecture(**read_json(self.prepared / _ARCHITECTURE))
            if not architecture.transformers_config:  # that could name code, so it comes only through our checks
                return architecture
        return read_architecture(self.fetch(), format_1=self.format_1)

    def tokenizer(self) -> PieceTokenizer:
        """What cuts words into this encoder's pieces."""
        if self.prepared:
            return PieceTokenizer(self.prepared, format_1=self.format_1, prepared=True)
        return PieceTokenizer(self.fetch(), format_1=self.format_1)

    def save(self, tokenizer: PieceTokenizer, folder: Path) -> None:
        """Put all of the encoder but its weights in a model's `folder`. The `tokenizer` is this encoder's."""
        (folder / "encoder").mkdir()
        pretrained = self.fetch()
        for name in SMALL_FILES:
            if (pretrained / name).exists():
                shutil.copyfile(pretrained / name, folder / "encoder" / name)
        if tokenizer.can_be_prepared:
            tokenizer.save(folder / PREPARED)
            (folder / PREPARED / _ARCHITECTURE).write_text(json.dumps(asdict(self.architecture()), indent=1), "utf-8")

    def needs_download(self) -> bool:
        """Whether `fetch` would use the network."""
        return not (self.local_folder or self.name == TINY_ENCODER or self._downloaded())

    def _downloaded(self) -> Path | None:
        """The folder in the hub's cache, if it is complete."""
        folder = self._cached_folder()
        if folder is None or missing_file(folder):
            return None
        return folder

    def _cached_folder(self) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        config = try_to_load_from_cache(self.name, "config.json", revision=self.revision)
        if not isinstance(config, str):
            return None
        return Path(config).parent

    def _download(self) -> Path:
        # The weights come last, so that their presence marks a finished download.
        self._download_files(SMALL_FILES)
        for name in (*WHOLE_WEIGHTS, *SHARD_INDEXES):
            self._download_files([name])
            folder = self._cached_folder()
            if folder is None:
                break
            shards = [file.name for file in weight_files(folder) if not file.exists()]
            if shards:
                self._download_files(shards)
            if not missing_file(folder):
                return folder
        raise KerasNerError(f"{self} is not an encoder with a tokenizer and {' or '.join(WHOLE_WEIGHTS)}.")

    def _download_files(self, names: Sequence[str]) -> None:
        """Those of them that the model has."""
        from huggingface_hub import snapshot_download

        try:
            snapshot_download(self.name, revision=self.revision, allow_patterns=list(names))
        except Exception as error:  # the hub's and its HTTP client's errors share no other base
            raise EncoderUnavailableError(self.name, error) from error


def resolve_encoder(encoder: str, *, online: bool = False) -> EncoderSource:
    """Pin an encoder to exact contents.

    Args:
        encoder: A Hugging Face name, `name@revision`, or a folder.
        online: Whether to ask the hub for the revision of a name that has not been downloaded.
    """
    name, _, revision = encoder.partition("@")
    revision = revision or _REVISIONS.get(name, "main")
    if revision == _REVISIONS.get(name):
        return EncoderSource(name, revision)

    folder = Path(os.path.expanduser(encoder))  # noqa: PTH111 (an unknown user makes Path raise)
    if folder.is_dir():
        return EncoderSource("folder", _folder_checksum(folder), folder)

    if not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name):
        raise KerasNerError(f"The encoder {encoder} is neither a folder nor a Hugging Face name.")
    owner, slash, _ = encoder.partition("/")
    if slash and "@" not in encoder and Path(owner).is_dir():  # more likely a mistyped path, which stays here
        raise KerasNerError(f"There is no folder {encoder}. If it is a Hugging Face name, write {encoder}@main.")
    if not re.fullmatch("[0-9a-f]{40}", revision):
        revision = _commit_of(name, revision, online)
    return EncoderSource(name, revision)


def _commit_of(name: str, branch: str, online: bool) -> str:
    """The commit that a branch had when it was first downloaded."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json", revision=branch)
    if not isinstance(config, str):
        if not online:
            raise KerasNerError(
                f"{name} has not been downloaded, so its revision is unknown. Add --train, or write {name}@COMMIT."
            )
        try:
            config = hf_hub_download(name, "config.json", revision=branch)
        except Exception as error:
            raise EncoderUnavailableError(name, error) from error
    return Path(config).parent.name


def _folder_checksum(folder: Path) -> str:
    missing = missing_file(folder)
    if missing:
        raise KerasNerError(f"The encoder folder {folder} has no {missing}.")
    files = {folder / name for name in (*SMALL_FILES, *WHOLE_WEIGHTS)}
    files.update(weight_files(folder))
    if (folder / "tokenizer.json").exists():
        files -= {folder / name for name in SENTENCEPIECE_FILES}
    return fingerprint({file.name: _file_checksum(file) for file in files if file.exists()})


def _file_checksum(path: Path) -> str:
    """Gigabytes of weights are read again only if the file has changed."""
    status = path.stat()
    if abs(time.time() - status.st_mtime) < 2:
        return sha256(path)  # a file system's clock can be too coarse to show another change so soon
    return _remembered_sha256(path, (status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns))


@lru_cache(maxsize=1024)
def _remembered_sha256(path: Path, version: tuple[int, ...]) -> str:
    """`version` only keys the memo."""
    return sha256(path)

"""A trained model, as its users hold it."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from keras_ner.corpus.document import Document
from keras_ner.corpus.formats.html import highlighted
from keras_ner.corpus.formats.records import Reading
from keras_ner.corpus.reading import Corpus, as_values
from keras_ner.encoders.families import choose_backend
from keras_ner.encoders.files import SHARD_INDEXES, WHOLE_WEIGHTS
from keras_ner.encoding.source import EncoderSource, EncoderUnavailableError, resolve_encoder
from keras_ner.errors import KerasNerError
from keras_ner.models import model_file, model_folder, onnx_tagger, published
from keras_ner.models.model_folder import Manifest
from keras_ner.models.training import TrainedModel
from keras_ner.output_file import note_input
from keras_ner.progress import track
from keras_ner.settings import MODELS, checked

_GROUP_WORDS = 10_000  # documents are tagged in groups of about so many words
_PADDING_WORDS = 10  # each document counts as so many more
_HUB_NAME = re.compile(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}(@[\w.-]+)?", re.ASCII)
_FILE_EXTENSION = re.compile(r"\.[a-z]+\d?$", re.IGNORECASE)  # .jsonl or .iob2, but not the .1 of a version


class Documents(list[Document]):
    """A list that a notebook draws."""

    def _repr_html_(self) -> str:
        colours: dict[str, str] = {}
        return "<hr>".join(highlighted(document.text, document.entities, colours) for document in self)


class Tagger:
    """Made by `keras_ner.train` and `keras_ner.load`.

    Attributes:
        model: the `keras.Model`, from windows of numbers to a score per tag. For `cnn` it is spaCy's recogniser,
            and for an export to ONNX an `onnxruntime.InferenceSession`.
        settings: the config that it was trained with. Of a published model, only the windows are known.
        labels: those that it can give.
        history: what was measured in each epoch.
        scores: those on the validation documents, if there were any.
    """

    def __init__(self, trained: TrainedModel, manifest: Manifest | None = None) -> None:
        self._trained = trained
        self._manifest = manifest
        self.settings = trained.config
        self.labels = trained.labels
        self.history = manifest.history if manifest else []
        self.scores = manifest.scores if manifest else None

    @property
    def model(self) -> Any:
        return self._trained.model

    def predict(self, texts: str | Iterable[str] | Iterable[Document]) -> Documents:
        """A document for each of the `texts`, whose `entities` have `start`, `end`, `label`, `text` and `score`."""
        values = as_values(texts)
        if not values:
            return Documents()
        documents = Corpus(values, Reading(texts_only=True))
        if len(values) == 1:  # a loop over texts would flash a bar for each
            return Documents(self.stream(documents))
        return Documents(track(self.stream(documents), "Tagging", total=len(values)))

    def stream(self, documents: Iterable[Document]) -> Iterator[Document]:
        """`predict`, a few `documents` at a time, so that memory does not grow with their number."""
        group = []
        words = 0
        for document in documents:
            group.append(document)
            words += len(document.tokens) + _PADDING_WORDS
            if words >= _GROUP_WORDS:
                yield from self._trained.predict(group)
                group = []
                words = 0
        yield from self._trained.predict(group)

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Save all that `load` needs in `folder`. One that holds a model is refused, unless `overwrite`."""
        if self._manifest is None:
            raise KerasNerError("This model was not trained here, so it is not saved here. Load it by the same name.")
        if self._manifest.runtime != "own":
            raise KerasNerError("This model is an export to ONNX. Copy its folder instead of saving it.")
        fill = partial(model_file(self.settings).save, self._trained)
        model_folder.write(Path(folder).expanduser(), self._manifest, fill, overwrite=overwrite)


def names_a_model(name: object) -> bool:
    """Whether `name` is for `load`: a saved model's folder, a transformers folder, or a Hugging Face name."""
    if not isinstance(name, str | os.PathLike):
        return False
    folder = Path(os.path.expanduser(name))  # noqa: PTH111 (an unknown user makes Path raise)
    if not os.path.isdir(folder):  # noqa: PTH112 (a long text makes Path raise)
        return _is_hub_name(name)
    if model_folder.holds_a_model(folder):
        return True
    return any((folder / file).exists() for file in (*WHOLE_WEIGHTS, *SHARD_INDEXES))


def _is_hub_name(name: str | os.PathLike[str]) -> bool:
    """Whether it is `owner/name@revision`, or else `owner/name` with nothing to suggest a mistyped path."""
    if not isinstance(name, str) or not _HUB_NAME.fullmatch(name):
        return False
    if os.path.lexists(name) or _FILE_EXTENSION.search(name):
        return False
    owner, _, _ = name.partition("/")
    return "@" in name or not os.path.lexists(owner)


def load(folder: str | os.PathLike[str]) -> Tagger:
    """A model to tag with. Nothing in it is run as code.

    Args:
        folder: one that `train` or `export` wrote, which needs no network and no other file; or a token classifier
            of transformers, as its folder or as a string `owner/name` or `owner/name@revision` on Hugging Face.
    """
    source = _published_source(folder)
    if source:
        return Tagger(published.load(source, os.fspath(folder)))

    folder = Path(folder).expanduser().absolute()
    manifest = model_folder.read(folder)
    note_input(folder)
    if manifest.model not in MODELS:
        raise model_folder.damaged(folder, f"this keras_ner has no model {manifest.model!r}")
    config = checked(manifest.model, manifest.settings, f"{folder / model_folder.MANIFEST}: ")
    try:
        with model_folder.checking_files(folder, manifest):
            prepare_to_load([folder])
            module = model_file(config) if manifest.runtime == "own" else onnx_tagger
            trained = module.load(config, folder, manifest)
    except (KeyError, ValueError) as error:
        raise model_folder.damaged(folder, f"{model_folder.MANIFEST} does not fit the weights") from error
    return Tagger(trained, manifest)


def prepare_to_load(names: Iterable[object]) -> None:
    """Choose the one Keras backend on which all these models run. What `names` no model is passed over."""
    for name in names:
        if not isinstance(name, str | os.PathLike) or not names_a_model(name):
            continue
        source = _published_source(name)
        encoder = source.fetch_config() if source else Path(name).expanduser() / "encoder"
        if (encoder / "config.json").exists():
            choose_backend(encoder)


def _published_source(name: str | os.PathLike[str]) -> EncoderSource | None:
    """The files of the model, if `name` stands for one in transformers's format."""
    if _is_hub_name(name):
        try:
            return resolve_encoder(os.fspath(name), online=True)
        except EncoderUnavailableError as error:
            raise KerasNerError(f"{error} Nor is it a file or a folder here.") from error
    if not names_a_model(name):
        return None
    folder = Path(name).expanduser().absolute()
    if model_folder.holds_a_model(folder):
        return None
    note_input(folder)
    return resolve_encoder(str(folder))

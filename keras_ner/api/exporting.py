"""`keras_ner.export`"""

import os
from pathlib import Path
from typing import Literal, cast, get_args

from keras_ner.api.inputs import labelled
from keras_ner.api.scoring import evaluate
from keras_ner.api.tagger import Tagger, load, names_a_model
from keras_ner.corpus.reading import Source
from keras_ner.encoders.files import SHARD_INDEXES, SMALL_FILES, WHOLE_WEIGHTS, read_json
from keras_ner.encoding.source import PREPARED
from keras_ner.errors import KerasNerError
from keras_ner.evaluation.evaluation import Evaluations
from keras_ner.models import exported, model_folder
from keras_ner.models.inputs import PieceReader
from keras_ner.models.model_folder import Manifest
from keras_ner.models.onnx_tagger import TRANSITIONS, require_onnx
from keras_ner.models.published import EXPORT_KEY
from keras_ner.models.tagger import WindowTagger
from keras_ner.output_file import output_folder
from keras_ner.report.model_card import model_card
from keras_ner.settings import CNNConfig, Config, EncoderConfig

ExportFormat = Literal["transformers", "onnx"]

_CARD = "README.md"
_ENTRIES = (_CARD, *SMALL_FILES, *SHARD_INDEXES, *WHOLE_WEIGHTS)  # all that transformers would take as the model's


def export(
    model: Tagger | str | os.PathLike[str],
    *,
    out: str | os.PathLike[str],
    format: ExportFormat = "transformers",
    int8: bool = False,
    dev: Source | None = None,
    tag_column: str | int | None = None,
    overwrite: bool = False,
) -> Evaluations | None:
    """Write a model in another format, as a folder that `load` takes too. One that would tag wrongly is refused.

    Args:
        model: a tagger, or the folder that it was saved in.
        out: the folder to write. Other files in it are left alone.
        format: `transformers`, with a model card, for a fine-tuned model without a CRF or features. Or `onnx`,
            which tags without TensorFlow.
        int8: for `onnx`: whether the encoder computes in 8 bits. That is faster, and changes a few tags.
        dev: documents with entities, on which to score the model and the export.
        tag_column: which of their columns holds the tags, if several could.
        overwrite: whether an earlier export in that folder may be replaced.

    Returns:
        With `dev`, the scores of the two `systems`, `before` and `after`, and their difference.
    """
    if format not in get_args(ExportFormat):
        raise KerasNerError(f"The format {format!r} is not one of: {', '.join(get_args(ExportFormat))}.")
    folder = Path(out).expanduser()
    for place in (folder.resolve(), *folder.resolve().parents):
        if place.name == "encoder" and model_folder.holds_a_model(place.parent):
            raise KerasNerError(f"{folder} is part of a saved model. Export to another folder.")
    if format == "onnx":
        require_onnx("onnx", "onnxruntime")
        _check_onnx_destination(folder, overwrite=overwrite)
    elif int8:
        raise KerasNerError("--int8 is for --format onnx.")
    else:
        _check_transformers_destination(folder, overwrite=overwrite)
    gold = None if dev is None else labelled(dev, tag_column=tag_column)

    if not isinstance(model, Tagger):
        if names_a_model(model) and not model_folder.holds_a_model(Path(model).expanduser()):
            raise KerasNerError(f"{model} is no folder that train saved, and only such a model can be exported.")
        model = load(model)
    manifest = model._manifest
    if manifest is None:
        raise KerasNerError("This model is in transformers's format already.")
    if manifest.runtime != "own":
        raise KerasNerError("This model is an export to ONNX already. Export the one that train saved.")

    tagger = cast(WindowTagger, model._trained)
    if format == "onnx":
        _check_for_onnx(model.settings, tagger, int8=int8)
        _write_onnx(tagger, manifest, folder, int8=int8)
    else:
        exported.check_config(model.settings)
        _write_transformers(tagger, manifest, folder)
    if gold is None:
        return None
    return evaluate(gold, model, load(folder), names=["before", "after"])


def _check_transformers_destination(folder: Path, *, overwrite: bool) -> None:
    if model_folder.holds_a_model(folder):
        raise _holds_a_saved_model(folder)
    taken = [name for name in _ENTRIES if os.path.lexists(folder / name)]
    if not taken:
        return
    if "config.json" not in taken or EXPORT_KEY not in read_json(folder / "config.json"):
        raise KerasNerError(f"{folder} holds {taken[0]} but no export, so it is left alone. Choose another folder.")
    if not overwrite:
        raise KerasNerError(f"{folder} already holds an export. Choose another folder, or replace it with --overwrite.")


def _check_onnx_destination(folder: Path, *, overwrite: bool) -> None:
    if names_a_model(folder) and not (folder / model_folder.ONNX_GRAPH).exists():
        raise _holds_a_saved_model(folder)
    if (folder / model_folder.MANIFEST).exists() and model_folder.read(folder).runtime == "own":
        raise _holds_a_saved_model(folder)
    model_folder.check_destination(folder, overwrite=overwrite, onnx=True)


def _holds_a_saved_model(folder: Path) -> KerasNerError:
    return KerasNerError(f"{folder} holds a saved model. Export to another folder.")


def _write_transformers(tagger: WindowTagger[PieceReader], manifest: Manifest, folder: Path) -> None:
    try:
        with output_folder(folder, replaces=_ENTRIES) as draft:
            exported.write(tagger, draft)
            (draft / _CARD).write_text(model_card(tagger, manifest), "utf-8")
    except OSError as error:
        raise KerasNerError(f"Cannot export the model to {folder}: {error.strerror or error}.") from error


def _check_for_onnx(config: Config, tagger: WindowTagger, *, int8: bool) -> None:
    if isinstance(config, CNNConfig):
        raise KerasNerError("The model cnn is spaCy's, and cannot be exported. It already tags without TensorFlow.")
    if not isinstance(config, EncoderConfig):
        if int8:
            raise KerasNerError("--int8 is for an encoder, and word-bilstm has none. Export it without.")
        return
    architecture = tagger.reader.source.architecture()
    if architecture.transformers_config:
        raise KerasNerError(
            f"An encoder of the family {architecture.family} cannot be exported to ONNX. "
            "BERT, DistilBERT, RoBERTa and XLM-RoBERTa can."
        )
    if not tagger.reader.tokenizer.can_be_prepared:
        raise KerasNerError("This model cannot be exported to ONNX: its tokenizer runs only inside transformers.")


def _write_onnx(tagger: WindowTagger, manifest: Manifest, folder: Path, *, int8: bool) -> None:
    from keras_ner.models import onnx_graph

    def fill(draft: Path) -> None:
        onnx_graph.write(tagger, draft, int8=int8)
        for_decoding = {}
        if tagger.config.crf:
            for_decoding[TRANSITIONS] = tagger.model.get_layer("crf").transitions
        model_folder.save_variables(for_decoding, draft)
        if isinstance(tagger.reader, PieceReader):
            tagger.reader.tokenizer.save(draft / PREPARED)
            tagger.reader.features.extractor.save(draft / "features")

    changes: dict[str, object] = {"runtime": "onnx"}
    if int8:
        changes = {"runtime": "onnx-int8", "scores": None}  # those were the float32 model's
    model_folder.write(folder, manifest.model_copy(update=changes), fill, overwrite=True)

"""A saved model's folder: `model.json`, the files that it lists, and the learning curve."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ValidationError

from keras_ner.cache import sha256
from keras_ner.encoding.source import PREPARED
from keras_ner.errors import KerasNerError
from keras_ner.models.training import Variable
from keras_ner.output_file import output_folder
from keras_ner.palette import BLUE, ORANGE

# Format 2 has more settings, such as `retokenize`, and takes the letter case from the tokenizer's own file.
FORMAT = 2
MANIFEST = "model.json"
CURVE = "learning_curve.png"
WEIGHTS = "weights.safetensors"
ONNX_GRAPH = "model.onnx"
ONNX_WEIGHTS = "model.onnx.data"
_ENTRIES = ("encoder", "features", WEIGHTS, CURVE, MANIFEST)  # all that a model owns, the manifest last


class Manifest(BaseModel):
    """What `model.json` holds."""

    format: int = FORMAT
    model: str
    runtime: Literal["own", "onnx", "onnx-int8"] = "own"  # "own" is Keras, or spaCy for the CNN
    settings: dict[str, Any]  # every one, so that no later default can change the model
    labels: list[str]
    feature_values: dict[str, list[str]]  # in the order of their numbers
    word_lists: dict[str, list[str]]
    seed: int
    documents: dict[str, int]  # how many were trained and validated on
    history: list[dict[str, float]]
    epoch: int  # the one whose weights these are
    scores: dict[str, Any] | None  # on the validation documents
    precision: str  # the dtype policy of the training
    versions: dict[str, str]
    files: dict[str, str] = {}  # the SHA-256 of each

    @property
    def encoder_file(self) -> str:
        """The file with the encoder's weights, if the model has one."""
        return "encoder/model.safetensors" if self.runtime == "own" else ONNX_WEIGHTS


def holds_a_model(folder: Path) -> bool:
    """Whether the `folder` has a saved model, even a damaged one."""
    return (folder / MANIFEST).exists() or (folder / WEIGHTS).exists()


def _entries(folder: Path, *, onnx: bool) -> tuple[str, ...]:
    """What a new model replaces in `folder`. Unless it or the old one is `onnx`, a `model.onnx` is the user's own."""
    with suppress(KerasNerError):
        onnx = onnx or read(folder).runtime != "own"
    return (ONNX_GRAPH, ONNX_WEIGHTS, *_ENTRIES) if onnx else _ENTRIES


def check_destination(folder: Path, *, overwrite: bool, onnx: bool = False) -> None:
    """Find what would stop `write` from saving in `folder`, before the training.

    `overwrite` allows an old model, and `onnx` says that the new one is an export.
    """
    taken = [name for name in _entries(folder, onnx=onnx) if os.path.lexists(folder / name)]
    if taken and not (folder / MANIFEST).exists():
        raise KerasNerError(
            f"{folder} holds {taken[0]} but no saved model, so it is left alone. Choose another folder."
        )
    if taken and not overwrite:
        raise KerasNerError(f"{folder} already holds a model. Choose another folder, or replace it with --overwrite.")
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        raise KerasNerError(f"Cannot save in {folder}: {existing} is not a folder that may be written to.")


def write(folder: Path, manifest: Manifest, fill: Callable[[Path], None], *, overwrite: bool) -> None:
    """Save a model. An earlier one stays until the new one is whole, and other files in the folder are left alone.

    Args:
        folder: where it goes.
        manifest: describes it, but for the checksums.
        fill: writes the model's own files in the folder that it is given.
        overwrite: whether an earlier model may be replaced.
    """
    onnx = manifest.runtime != "own"
    check_destination(folder, overwrite=overwrite, onnx=onnx)
    try:
        with output_folder(folder, replaces=_entries(folder, onnx=onnx)) as draft:
            fill(draft)
            checksums = {}
            for file in sorted(draft.rglob("*")):
                if file.is_file():
                    checksums[file.relative_to(draft).as_posix()] = sha256(file)
            whole = manifest.model_copy(update={"files": checksums})
            (draft / MANIFEST).write_text(whole.model_dump_json(indent=1), "utf-8")
            _draw_learning_curve(manifest, draft / CURVE)
    except OSError as error:
        raise KerasNerError(f"Cannot save the model in {folder}: {error.strerror or error}.") from error


def read(folder: Path) -> Manifest:
    """The manifest of the model in `folder`. `checking_files` holds the other files to it."""
    if not (folder / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise KerasNerError(f"{folder} is not a saved model: {cause}.")
    try:
        stated = json.loads((folder / MANIFEST).read_bytes())
        if isinstance(stated, dict) and isinstance(stated.get("format"), int) and stated["format"] > FORMAT:
            raise KerasNerError(f"The model in {folder} has format {stated['format']}: it needs a newer keras_ner.")
        return Manifest.model_validate(stated)
    except ValidationError as error:
        first = error.errors()[0]
        place = " ".join(str(part) for part in first["loc"])
        raise damaged(folder, f"{MANIFEST}: {place} {first['msg']}") from error
    except (ValueError, RecursionError) as error:
        raise damaged(folder, f"{MANIFEST} is not valid JSON") from error


@contextmanager
def checking_files(folder: Path, manifest: Manifest) -> Iterator[None]:
    """Check every file in `folder` against its `manifest`, while the block loads them."""
    names = _needed_files(folder, manifest)
    with ThreadPoolExecutor(1) as thread:
        checked = thread.submit(_compare_checksums, folder, manifest, names)
        try:
            yield
        finally:
            checked.result()  # a damaged file also explains an error in the block


def _needed_files(folder: Path, manifest: Manifest) -> list[str]:
    """The largest comes first, so that its checksum starts at once."""
    needed = {WEIGHTS, *manifest.files}
    if "encoder" in manifest.settings:
        needed.add(manifest.encoder_file)
    if manifest.runtime != "own":
        needed |= {ONNX_GRAPH, ONNX_WEIGHTS}
        if "encoder" in manifest.settings:
            needed.add(f"{PREPARED}/tokenizer.json")
    for name in sorted(needed):
        if Path(name).anchor or ".." in Path(name).parts:
            raise damaged(folder, f"{MANIFEST} names {name}, which is outside it")
        if not (folder / name).is_file():
            raise damaged(folder, f"{name} is missing")
    return sorted(needed, key=lambda name: -(folder / name).stat().st_size)


def _compare_checksums(folder: Path, manifest: Manifest, names: Sequence[str]) -> None:
    for name in names:
        if sha256(folder / name) != manifest.files.get(name):
            raise damaged(folder, f"{name} does not match its checksum")


def damaged(folder: Path, cause: str) -> KerasNerError:
    """The error for a model in `folder` that cannot be loaded for this `cause`."""
    return KerasNerError(f"The model in {folder} is damaged: {cause}. Copy it again, or train it again.")


def head_weights(model: Any) -> dict[str, Variable]:
    """The weights of a Keras `model` outside its encoder, under their names in a saved model."""
    weights = {}
    for layer in model.layers:
        if layer.name != "encoder":
            for index, weight in enumerate(layer.weights):
                weights[f"{layer.name}.{index}"] = weight
    return weights


def save_variables(variables: Mapping[str, Variable], folder: Path) -> None:
    """Write the named `variables` as the weights of the model in `folder`."""
    arrays = {name: np.array(variable, order="C") for name, variable in variables.items()}
    (folder / WEIGHTS).write_bytes(safetensors.numpy.save(arrays))


def load_variables(variables: Mapping[str, Variable], folder: Path) -> None:
    """Set the named `variables` to the weights of the model in `folder`."""
    stored = safetensors.numpy.load_file(folder / WEIGHTS)
    for name, variable in variables.items():
        variable.assign(stored[name])


def _draw_learning_curve(manifest: Manifest, path: Path) -> None:
    """Loss by epoch, and validation F1 if there is one."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    history = manifest.history
    epochs = range(1, len(history) + 1)
    validated = "validation_f1" in history[0]
    figure = Figure(figsize=(8, 4.8), layout="constrained")
    panels = figure.subplots(1, 2 if validated else 1, squeeze=False)[0]

    panels[0].plot(epochs, [epoch["loss"] for epoch in history], "o-", color=BLUE, ms=4, label="training")
    panels[0].set_ylabel("Loss per counted tag")
    if validated:
        style: dict[str, Any] = {"marker": "s", "color": ORANGE, "ms": 4, "label": "validation"}
        panels[0].plot(epochs, [epoch["validation_loss"] for epoch in history], **style)
        panels[1].plot(epochs, [100 * epoch["validation_f1"] for epoch in history], **style)
        panels[1].set_ylabel("Micro F1 (%)")
    for axes in panels:
        axes.axvline(manifest.epoch, color="grey", linestyle="--", label="epoch kept")
        axes.set_xlabel("Epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
        axes.legend()

    caption = f"Model {manifest.model}"
    if "encoder" in manifest.settings:
        caption += f", encoder {manifest.settings['encoder'].partition('@')[0]}"
    figure.suptitle("Learning curve", fontweight="bold")
    figure.supxlabel(f"{caption}, seed {manifest.seed}.", fontsize=8, x=0.02, ha="left", parse_math=False)
    figure.savefig(path, format="png", dpi=130, metadata={"Software": None})

"""The files in a pretrained encoder's folder, and the tensors in them. Reading runs nothing that a file names."""

import io
import json
import pickle
import zipfile
from collections import OrderedDict
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open

from keras_ner.errors import KerasNerError

SENTENCEPIECE_FILES = ("sentencepiece.bpe.model", "spm.model", "spiece.model")  # read only without tokenizer.json
# All but the weights. A folder has `config.json` and some of the others.
SMALL_FILES = (
    "config.json",
    "vocab.txt",
    "vocab.json",
    "merges.txt",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    *SENTENCEPIECE_FILES,
)
WHOLE_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
SHARD_INDEXES = ("model.safetensors.index.json", "pytorch_model.bin.index.json")  # each names the files of its shards

_STORAGE_TYPES = {
    "FloatStorage": "float32",
    "HalfStorage": "float16",
    "BFloat16Storage": "bfloat16",
    "DoubleStorage": "float64",
    "LongStorage": "int64",
}


def read_json(path: Path) -> dict[str, Any]:
    """The object in the JSON file at `path`."""
    try:
        contents = json.loads(path.read_bytes())
    except OSError as error:
        raise KerasNerError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise KerasNerError(f"{path} is not valid JSON.") from error
    if not isinstance(contents, dict):
        raise KerasNerError(f"{path} does not hold a JSON object.")
    return contents


def weight_files(folder: Path) -> list[Path]:
    """The one file with the weights in `folder`, or else the shards that its index names, or else none."""
    for name in WHOLE_WEIGHTS:
        if (folder / name).exists():
            return [folder / name]
    for name in SHARD_INDEXES:
        if (folder / name).exists():
            return _shards(folder / name)
    return []


def _shards(index: Path) -> list[Path]:
    shard_of_tensor = read_json(index).get("weight_map")
    if not isinstance(shard_of_tensor, dict):
        raise KerasNerError(f"{index} has no weight_map.")
    shards = set()
    for name in shard_of_tensor.values():
        if not isinstance(name, str) or Path(name).name != name:
            raise KerasNerError(f"{index} names {name!r}, which is no file of its folder.")
        shards.add(index.parent / name)
    return sorted(shards)


def missing_file(folder: Path) -> str | None:
    """The name of a file that an encoder needs and `folder` lacks, if there is one."""
    if not (folder / "config.json").exists():
        return "config.json"
    has_merges = (folder / "vocab.json").exists() and (folder / "merges.txt").exists()
    has_vocabulary = any((folder / name).exists() for name in ("vocab.txt", "tokenizer.json", *SENTENCEPIECE_FILES))
    if not (has_merges or has_vocabulary):
        return "vocab.txt or tokenizer.json"
    files = weight_files(folder)
    if not files:
        return " or ".join(WHOLE_WEIGHTS)
    for file in files:
        if not file.exists():
            return file.name
    return None


def read_tensors(folder: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Every tensor among the weights in `folder`, with the name that it is stored under."""
    import ml_dtypes  # noqa: F401 (it gives NumPy bfloat16, and is slow to import)

    for path in weight_files(folder):
        if not path.exists():
            raise KerasNerError(f"The encoder folder {folder} has no {path.name}.")
        if path.suffix == ".safetensors":
            yield from _read_safetensors(path)
        else:
            yield from read_pytorch_file(path).items()


def _read_safetensors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Tensors in float32 are views of the file: the library would copy each, and Keras copies them again."""
    try:
        with safe_open(path, framework="numpy") as file:  # this checks the header against the file
            contents = np.asarray(np.memmap(path, np.uint8, "r"))
            data_start = 8 + int.from_bytes(contents[:8].tobytes(), "little")
            header = json.loads(contents[8:data_start].tobytes())
            for name in file.offset_keys():
                if header[name]["dtype"] == "F32":
                    offset = data_start + header[name]["data_offsets"][0]
                    yield name, np.ndarray(header[name]["shape"], "<f4", contents, offset)
                else:
                    yield name, file.get_tensor(name)
    except SafetensorError as error:
        raise KerasNerError(f"{path} is damaged ({error}). Delete {path.resolve()} and get it again.") from error


def read_pytorch_file(path: Path) -> dict[str, np.ndarray]:
    """The tensors in the `pytorch_model.bin` at `path`, by name.

    The file describes its tensors in a pickle, followed by their raw bytes. PyTorch's own safe
    loader refuses the layout from before its version 1.6, which is the one that BERTimbau has.
    """
    with path.open("rb") as file:
        try:
            if file.peek(2).startswith(b"PK"):
                views, storages = _read_zip(file)
            else:
                views, storages = _read_old_layout(file)
            return {name: view.array(storages) for name, view in views.items()}
        except Exception as error:  # a damaged pickle can raise nearly anything
            raise KerasNerError(f"{path} is damaged, or holds more than tensors ({error}).") from error


class _View(NamedTuple):
    """A tensor, as a view of a storage. Offset and strides count elements."""

    storage: tuple[Any, ...]  # ("storage", type, key, ...)
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @property
    def dtype(self) -> np.dtype:
        return np.dtype(_STORAGE_TYPES[self.storage[1]])

    @property
    def key(self) -> str:
        return self.storage[2]

    def array(self, storages: dict[str, bytes]) -> np.ndarray:
        size = self.dtype.itemsize
        strides = [stride * size for stride in self.strides]
        # NumPy refuses a view that reaches outside its buffer.
        return np.ndarray(self.shape, self.dtype, storages[self.key], self.offset * size, strides)


class _ViewUnpickler(pickle.Unpickler):
    """Builds plain values and views. No name in the file is ever imported."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *arguments: _View(*arguments[:4])
        if module == "torch" and name in _STORAGE_TYPES:
            return name
        raise pickle.UnpicklingError(f"it refers to {module}.{name}")

    def persistent_load(self, storage: Any) -> Any:
        return storage


def _read_zip(file: IO[bytes]) -> tuple[dict[str, _View], dict[str, bytes]]:
    """A pickle named `data.pkl`, and a member for each storage."""
    members = {}
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            members[name.rpartition("/")[-1]] = archive.read(name)
    views = _ViewUnpickler(io.BytesIO(members["data.pkl"])).load()
    return views, members


def _read_old_layout(file: IO[bytes]) -> tuple[dict[str, _View], dict[str, bytes]]:
    """Five pickles, then each storage behind its number of elements."""
    _magic, _version, _system, views, keys = (_ViewUnpickler(file).load() for _ in range(5))
    element_sizes = {view.key: view.dtype.itemsize for view in views.values()}
    storages = {}
    for key in keys:
        elements = int.from_bytes(file.read(8), "little")
        storages[key] = file.read(elements * element_sizes[key])
    return views, storages

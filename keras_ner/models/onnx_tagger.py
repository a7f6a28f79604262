"""Tagging with a model that was exported to ONNX: our own windows and decoding, and neither Keras nor a backend."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib import util
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from keras_ner.errors import KerasNerError
from keras_ner.models.inputs import PieceReader, Window
from keras_ner.models.model_folder import MANIFEST, ONNX_GRAPH, WEIGHTS, Manifest, damaged
from keras_ner.models.tagger import Reader, WindowTagger
from keras_ner.models.word_bilstm import WordReader
from keras_ner.settings import CNNConfig, Config, WordBiLSTMConfig

TRANSITIONS = "crf.0"  # in the file of weights
_FLOAT32_BATCH_SIZE = 4


def require_onnx(*modules: str) -> None:
    """Stop if one of these `modules` of the extra is missing, without importing it."""
    if not all(map(util.find_spec, modules)):
        raise KerasNerError('ONNX needs an extra. In your clone of keras_ner, run: pip install -e ".[onnx]"')


def open_session(folder: Path) -> Any:
    """The graph in `folder`, on ONNX Runtime. A call takes one core, and several can run at once."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # in case it was imported before `keras_ner` could turn them off
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # its errors are raised too, so they need no log
    return onnxruntime.InferenceSession(
        folder / ONNX_GRAPH,
        options,
        providers=["CPUExecutionProvider"],
        disabled_optimizers=["SkipLayerNormFusion"],  # its fused operator is slower than the two apart
    )


def load(config: Config, folder: Path, manifest: Manifest) -> "OnnxTagger":
    """The export in `folder`, which its `config` and `manifest` describe."""
    require_onnx("onnxruntime")
    if isinstance(config, CNNConfig):
        raise damaged(folder, "a cnn has no ONNX graph")
    reader: Reader
    if isinstance(config, WordBiLSTMConfig):
        reader = WordReader.load(config, manifest)
    else:
        reader = PieceReader.load(config, folder, manifest)
    try:
        session = open_session(folder)
    except Exception as error:  # its errors share no other base
        raise KerasNerError(f"ONNX Runtime cannot open the model in {folder}: {error}") from error

    # In int8 a batch shares the scale of its inputs. Alone, a window gets the same tags whatever else is tagged.
    batch_size = 1 if manifest.runtime == "onnx-int8" else _FLOAT32_BATCH_SIZE
    transitions: Any = safetensors.numpy.load_file(folder / WEIGHTS).get(TRANSITIONS)
    tagger = OnnxTagger(config, reader, session, batch_size, transitions=transitions)
    tags = len(reader.tags)
    (logits,) = session.get_outputs()
    if logits.shape[-1] != tags or (config.crf and np.shape(transitions) != (tags, tags)):
        raise damaged(folder, f"{MANIFEST} does not fit the weights")
    return tagger


@dataclass
class OnnxTagger(WindowTagger):
    """Its `model` is an `onnxruntime.InferenceSession`."""

    transitions: Any = None  # the CRF's, if it has one

    def _run(self, batches: Iterable[Sequence[Window]]) -> Iterator[np.ndarray]:
        """A batch for each core, which is faster than all cores on one batch."""
        from loky import cpu_count

        with ThreadPoolExecutor(cpu_count()) as threads:
            yield from threads.map(self._run_one, batches)

    def _run_one(self, batch: Sequence[Window]) -> np.ndarray:
        inputs = self.reader.inputs(batch)
        if not getattr(self.config, "spurious_labels", False):  # any length runs, so all needless padding can go
            longest = max(inputs[1].sum(axis=1).max(), 1)
            inputs = [array[:, :longest] for array in inputs]
        try:
            (logits,) = self.model.run(None, dict(zip(("pieces", "mask", "features"), inputs, strict=False)))
        except Exception as error:
            raise KerasNerError(f"ONNX Runtime cannot run this model, whose folder may be damaged: {error}") from error
        return logits

    def _crf_transitions(self) -> np.ndarray:
        return self.transitions

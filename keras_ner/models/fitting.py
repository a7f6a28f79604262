"""What the three Keras models give to `compile` and `fit`: a loss, the batches and the callbacks."""

import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from math import ceil
from typing import Any

import keras
import numpy as np

from keras_ner.evaluation.scores import count_entities, micro
from keras_ner.layers import without_start_up_notices
from keras_ner.layers.backend import gpus
from keras_ner.models.inputs import IGNORED, TAG, Window, Windowed, stacked
from keras_ner.models.tagger import Reader, WindowTagger
from keras_ner.models.training import Job, TrainingLog, Variables, check_loss
from keras_ner.progress import bar, console
from keras_ner.provenance import instruction_set, nvidia_gpus

type Logs = dict[str, Any]  # what Keras passes from callback to callback

# Keras's name for each measure, and the history's.
_MEASURES = {
    "accuracy": "accuracy",
    "loss": "loss",
    "val_loss": "validation_loss",
    "val_accuracy": "validation_accuracy",
    "val_f1": "validation_f1",
}

_GPU_INSTALLS = {
    "tensorflow": 'On Linux or in WSL2, run in your clone of keras_ner: pip install -e ".[gpu]"',
    "torch": "Install a build of PyTorch for your version of CUDA.",
    "jax": 'Run: pip install "jax[cuda12]"',
}


@cache
def name_the_device() -> None:
    """Say, once, what Keras computes on. Warn if the machine has an NVIDIA GPU that it cannot use."""
    backend = keras.backend.backend()
    if gpus():
        console.print(f"Device: the GPU {gpus()[0].name}, with {backend}.")
        return
    console.print(f"Device: the CPU ({instruction_set()}), with {backend}.")
    if shutil.which("nvidia-smi") and nvidia_gpus():
        warning = f"Warning: this machine has an NVIDIA GPU that {backend} cannot see. {_GPU_INSTALLS[backend]}"
        print(warning, file=sys.stderr)  # a worker's console is silent


def start_afresh(seed: int) -> None:
    """Free the graphs of earlier runs, and make the `seed` decide the next model's weights and dropout."""
    with without_start_up_notices():  # on any backend, Keras seeds TensorFlow too
        keras.backend.clear_session()
        keras.utils.set_random_seed(seed)


def tag_loss(model: keras.Model, *, crf: bool, every_piece: bool = False) -> Any:
    """The `model`'s loss: that of its `crf`, or else cross-entropy, which includes the softmax.

    Unless `every_piece` has a tag, the loss leaves out the pieces whose tag is `IGNORED`.
    """
    if crf:
        return model.get_layer("crf").loss
    ignored = None if every_piece else IGNORED
    return keras.losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=ignored, dtype="float32")


def open_log(tagger: WindowTagger, job: Job) -> TrainingLog:
    """The log of a `tagger` whose model is compiled. It goes on from the `job`'s checkpoint, if that holds a state."""
    model = tagger.model
    model.optimizer.build(model.trainable_variables)
    # The state is the weights that learn, dropout's random generators, and the optimiser's variables.
    frozen = {id(weight) for weight in model.non_trainable_weights}
    state = []
    for layer in model.layers:
        state += [variable for variable in layer.variables if id(variable) not in frozen]
    variables = Variables(model.trainable_weights, [*state, *model.optimizer.variables])
    return TrainingLog(tagger.config, variables, job.checkpoint)


class WindowBatches(keras.utils.PyDataset):
    """The training windows as batches of (inputs, tags), in a new order each epoch.

    Keras's own shuffling would not do: it moves whole batches, and a resumed training would get other orders.

    Args:
        windows: gives the windows of an epoch, as many in one epoch as in another.
        reader: turns windows into the network's inputs.
        batch_size: in windows.
        job: its seed decides the orders.
    """

    def __init__(self, windows: Callable[[int], Sequence[Window]], reader: Reader, batch_size: int, job: Job) -> None:
        super().__init__()
        self.batch_size = batch_size
        self._windows_of_epoch = windows
        self._reader = reader
        self._job = job
        self.shuffle(0)

    def shuffle(self, epoch: int) -> None:
        """Take up the windows of an `epoch`, counted from 0."""
        self.windows = self._job.shuffled(self._windows_of_epoch(epoch), epoch)

    def __len__(self) -> int:
        return ceil(len(self.windows) / self.batch_size)

    def __getitem__(self, index: int) -> tuple[Any, ...]:
        windows = self.windows[index * self.batch_size : (index + 1) * self.batch_size]
        inputs = self._reader.inputs(windows)
        pieces = inputs[0].shape[1]  # the reader may have cut padding off
        tags = stacked(windows)[:, :pieces, TAG]  # (windows, pieces)
        return tuple(inputs), tags


class BatchesInParts(keras.utils.PyDataset):
    """Each of the `batches` as so many `parts` in a row, for an optimiser that accumulates their gradients.

    The optimiser averages the parts, so each is weighted by its share of the batch's counted pieces: the update is
    then the whole batch's. A batch with fewer windows than parts is filled up with parts of no weight.
    """

    def __init__(self, batches: WindowBatches, parts: int) -> None:
        super().__init__()
        self.batches = batches
        self.parts = parts

    def __len__(self) -> int:
        return len(self.batches) * self.parts

    def __getitem__(self, index: int) -> tuple[Any, ...]:
        batch, part = divmod(index, self.parts)
        inputs, tags = self.batches[batch]
        counted = (tags != IGNORED).sum(axis=1)
        rows = np.array_split(np.arange(len(tags)), self.parts)[part]
        share = counted[rows].sum() / max(counted.sum(), 1)
        if not len(rows):
            rows = np.arange(1)
        weights = np.full((len(rows), 1), share * self.parts, np.float32)
        return tuple(array[rows] for array in inputs), tags[rows], weights


def for_fit(batches: keras.utils.PyDataset, *, any_length: bool = False) -> Any:
    """The `batches` as `fit` should get them. With `any_length`, one's windows may be longer than another's.

    On TensorFlow, `fit` would make a dataset of them that tunes itself, and idles between epochs for up to as
    long as one takes. It would also take the windows' length from the first two batches, and refuse any other.
    """
    if keras.backend.backend() != "tensorflow":
        return batches
    import tensorflow as tf

    def shape_of(array: np.ndarray) -> Any:
        length = None if any_length else array.shape[1]
        return tf.TensorSpec((None, length, *array.shape[2:]), array.dtype)

    def one_epoch() -> Iterator[Any]:
        for index in range(len(batches)):
            yield batches[index]

    shapes = keras.tree.map_structure(shape_of, batches[0])
    dataset = tf.data.Dataset.from_generator(one_epoch, output_signature=shapes)
    dataset = dataset.apply(tf.data.experimental.assert_cardinality(len(batches)))
    options = tf.data.Options()
    options.autotune.enabled = False
    return dataset.prefetch(1).with_options(options)


@contextmanager
def in_float32(model: keras.Model) -> Iterator[None]:
    """Inside, a `model` of mixed precision computes in float32."""
    policies = use_float32(model)
    try:
        yield
    finally:
        for layer, policy in policies:
            layer.dtype_policy = policy


def use_float32(model: keras.Model) -> list[tuple[keras.Layer, Any]]:
    """Make every layer of the `model` compute in float32. Returns each layer with the policy that it had."""
    policies = [(layer, layer.dtype_policy) for layer in model._flatten_layers()]
    for layer, _ in policies:
        layer.dtype_policy = "float32"
    return policies


class Shuffle(keras.callbacks.Callback):
    """Tells the `batches` which epoch begins."""

    def __init__(self, batches: WindowBatches) -> None:
        super().__init__()
        self._batches = batches

    def on_epoch_begin(self, epoch: int, logs: Logs) -> None:
        self._batches.shuffle(epoch)


class SeedPyTorch(keras.callbacks.Callback):
    """On PyTorch, dropout draws from a generator that no checkpoint holds. The `job` seeds it for each batch."""

    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job

    def on_epoch_begin(self, epoch: int, logs: Logs) -> None:
        self._seeds = np.random.default_rng([self._job.seed, epoch, 2])

    def on_train_batch_begin(self, batch: int, logs: Logs) -> None:
        import torch

        torch.manual_seed(int(self._seeds.integers(2**32)))


class WholeBatches(keras.callbacks.Callback):
    """Makes a batch that is computed in `parts` count as one.

    An epoch gets the loss that it would have without parts. Keras would weigh them by their sizes again.
    In float16, Keras skips a part whose gradient overflows, and would take the next batch's first part in its
    place. Here the whole batch is skipped.
    """

    def __init__(self, parts: BatchesInParts) -> None:
        super().__init__()
        self._parts = parts
        self._losses: list[float] = []

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        self._losses.append(logs["loss"])
        self.model.reset_metrics()  # so that the next loss is the next part's alone
        optimizer = self.model.optimizer
        is_last_part = (batch + 1) % self._parts.parts == 0
        if is_last_part and isinstance(optimizer, keras.optimizers.LossScaleOptimizer):
            optimizer.inner_optimizer.drop_unfinished_batch()

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        batches = self._parts.batches
        batch_numbers = np.arange(len(self._losses)) // self._parts.parts
        sizes = np.minimum(batches.batch_size, len(batches.windows) - batch_numbers * batches.batch_size)
        logs["loss"] = np.average(self._losses, weights=sizes)
        self._losses.clear()


class Validation(keras.callbacks.Callback):
    """Adds `val_loss`, `val_accuracy` and `val_f1` to each epoch's logs.

    Loss and accuracy are per counted piece, as in Silva's Figure 5.3. F1 counts entities, so it needs whole
    documents. All are computed in float32, as predictions are, so the F1 of an epoch is that of the finished model.

    Args:
        tagger: the one in training.
        windows: the validation windows.
        documents: the documents of those windows, if whole ones were held out.
    """

    def __init__(self, tagger: WindowTagger, windows: Sequence[Window], documents: Sequence[Windowed]) -> None:
        super().__init__()
        self._tagger = tagger
        self._windows = windows
        self._documents = documents

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        if not self._windows:
            return
        tags = stacked(self._windows)[..., TAG]
        counted = tags != IGNORED
        if not counted.any():
            return
        with in_float32(self.model):
            logits = self._tagger.logits(self._windows)
        logs["val_loss"] = float(keras.ops.stop_gradient(self.model.loss(tags, logits)))
        logs["val_accuracy"] = float((logits.argmax(axis=-1) == tags)[counted].mean())
        if self._documents:
            gold = [windowed.document for windowed in self._documents]
            predicted = self._tagger.decode(self._documents, enumerate(logits))
            logs["val_f1"] = micro(count_entities(gold, predicted)).f1


class Progress(keras.callbacks.Callback):
    """Shows a bar, writes each epoch in the `log`, and stops a training that diverges."""

    def __init__(self, log: TrainingLog) -> None:
        super().__init__()
        self._log = log
        self._open_bar = ExitStack()

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *error: object) -> None:
        self._open_bar.close()  # Keras tells a callback nothing when training fails

    def on_train_begin(self, logs: Logs) -> None:
        epochs, steps = self.params["epochs"], self.params["steps"]
        done = len(self._log.history) * steps
        self._bar = self._open_bar.enter_context(bar(f"Training for {epochs} epochs", epochs * steps, done))

    def on_epoch_begin(self, epoch: int, logs: Logs) -> None:
        self._log.start_epoch()

    def on_train_batch_end(self, batch: int, logs: Logs) -> None:
        check_loss(logs["loss"], len(self._log.history))
        self._bar.advance()

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        self._log.end_epoch({name: logs[key] for key, name in _MEASURES.items() if key in logs})
        self._log.report()


class BestEpoch(keras.callbacks.Callback):
    """Ends with the best epoch's weights, and stops when patience runs out, if the `log`'s config asks for those."""

    def __init__(self, log: TrainingLog) -> None:
        super().__init__()
        self._log = log

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        self._log.remember_if_best()
        if epoch + 1 >= self._log.last_epoch:
            self.model.stop_training = True

    def on_train_end(self, logs: Logs) -> None:
        self._log.restore_best()


class Checkpoint(keras.callbacks.Callback):
    """Saves the `log` after each epoch. Unlike Keras's `BackupAndRestore`, that keeps dropout's state too."""

    def __init__(self, log: TrainingLog) -> None:
        super().__init__()
        self._log = log

    def on_epoch_end(self, epoch: int, logs: Logs) -> None:
        self._log.save()


@contextmanager
def usual_callbacks(
    batches: WindowBatches, validation: Validation, log: TrainingLog, job: Job
) -> Iterator[list[keras.callbacks.Callback]]:
    """The callbacks of every model, for its `batches`, `validation` and `log`, with the user's from the `job`.

    The user's come after the validation, so they can watch `val_f1`.
    """
    randomness = [Shuffle(batches)]
    if keras.backend.backend() == "torch":
        randomness.append(SeedPyTorch(job))
    with Progress(log) as progress:
        yield [*randomness, validation, progress, *job.callbacks, BestEpoch(log), Checkpoint(log)]

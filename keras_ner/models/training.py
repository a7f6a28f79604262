"""What every training has, with or without Keras: its job, and the log of its epochs."""

import json
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from keras_ner.cache import CacheEntry
from keras_ner.corpus.document import Document
from keras_ner.corpus.split import hold_out
from keras_ner.errors import KerasNerError
from keras_ner.features.extractor import FeatureExtractor
from keras_ner.phrases import duration
from keras_ner.progress import console
from keras_ner.settings import BestBy, Config

type Epoch = dict[str, float]  # what was measured in one epoch


@dataclass(frozen=True)
class Job:
    """All that a training needs besides its config."""

    documents: Sequence[Document]
    validation: Sequence[Document] | None = None  # None holds out a share of the documents
    extractor: FeatureExtractor | None = None  # for the models that have an encoder
    seed: int = 0
    checkpoint: CacheEntry | None = None  # where each epoch's state is kept, and resumed from
    callbacks: Sequence[Any] = ()  # the user's own Keras callbacks

    def split(self, share: float) -> tuple[Sequence[Document], Sequence[Document]]:
        """(train, dev). Without validation documents, `share` is held out at random (Silva, section 5.5)."""
        if self.validation is None:
            return hold_out(self.documents, share, self.seed)
        return self.documents, self.validation

    def shuffled[T](self, windows: Sequence[T], epoch: int) -> list[T]:
        """The `windows` in an order that depends on the seed and the `epoch` alone, not on what ran before."""
        order = np.random.default_rng([self.seed, epoch]).permutation(len(windows))
        return [windows[index] for index in order]

    def random(self, epoch: int) -> np.random.Generator:
        """For whatever else an `epoch` draws. It is not the stream that shuffles."""
        return np.random.default_rng([self.seed, epoch, 1])


class TrainedModel(Protocol):
    """What training or loading any model gives. `tagger.WindowTagger` describes the members."""

    model: Any
    history: list[Epoch]
    policy: str

    @property
    def config(self) -> Config: ...

    @property
    def labels(self) -> list[str]: ...

    @property
    def vocabularies(self) -> Mapping[str, Sequence[str]]: ...

    def predict(self, documents: Sequence[Document], *, cached: bool = False) -> list[Document]: ...


class Variable(Protocol):
    """An array that training changes, as Keras has them."""

    def __array__(self) -> np.ndarray: ...

    def assign(self, value: Any) -> Any: ...


class Variables(NamedTuple):
    """Those of one model."""

    weights: Sequence[Variable]  # those that learn
    state: Sequence[Variable]  # all that training changes: the weights, and the optimiser's own


def in_batches[T](windows: Sequence[T], size: int) -> list[Sequence[T]]:
    """The `windows` in order, `size` at a time."""
    return [windows[start : start + size] for start in range(0, len(windows), size)]


def best_epoch(history: Sequence[Epoch], by: BestBy) -> int:
    """The `history`'s best epoch, from 1, `by` its validation F1 or loss.

    A tie goes by the other, then to the later.
    """
    merits = []
    for number, epoch in enumerate(history, start=1):
        f1 = epoch.get("validation_f1", 0)
        fit = -epoch.get("validation_loss", 0)
        merits.append((f1, fit, number) if by == "f1" else (fit, f1, number))
    return max(merits)[-1]


def check_loss(loss: float, epoch: int) -> None:
    """Stop a training whose `loss` is no longer a number. `epoch` counts from 0."""
    if not isfinite(loss):
        raise KerasNerError(f"Training diverged in epoch {epoch + 1}. Try a lower learning rate.")


class TrainingLog:
    """The finished epochs of one training. Stopped at any moment and started again, it ends with the same weights.

    Args:
        config: gives `epochs`, `keep_best`, `best_by` and `patience`.
        variables: the model's. If the checkpoint holds a state, they are set to it.
        checkpoint: where the state is kept after each epoch.
    """

    def __init__(self, config: Config, variables: Variables, checkpoint: CacheEntry | None) -> None:
        self.history: list[Epoch] = []
        self._config = config
        self._variables = variables
        self._checkpoint = checkpoint
        self._best_weights: list[np.ndarray] = []
        self._started = 0.0
        saved = checkpoint.find() if checkpoint else None
        if saved:
            self._resume(saved)

    @property
    def last_epoch(self) -> int:
        """Where training ends: after the config's epochs, or now if its patience has run out."""
        patience = self._config.patience
        if patience and self.history and len(self.history) - best_epoch(self.history, self._config.best_by) >= patience:
            return len(self.history)
        return self._config.epochs

    def start_epoch(self) -> None:
        """Start the clock."""
        self._started = time.perf_counter()

    def end_epoch(self, measures: Epoch) -> None:
        """Add an epoch's `measures` to the history."""
        measures = measures | {"seconds": time.perf_counter() - self._started}
        self.history.append({name: round(float(value), 6) for name, value in measures.items()})

    def report(self) -> None:
        """Print a line on the last epoch, unless a terminal shows a bar instead."""
        if console.is_interactive:
            return
        epoch = self.history[-1]
        line = f"  epoch {len(self.history)} of {self._config.epochs}: loss {epoch['loss']:.4f}"
        if "validation_f1" in epoch:
            line += f", validation F1 {100 * epoch['validation_f1']:.2f}"
        seconds_left = epoch["seconds"] * (self.last_epoch - len(self.history))
        console.print(f"{line}, {duration(seconds_left)} left")

    def remember_if_best(self) -> None:
        """Copy the weights, if the config keeps the best epoch and the last one is that."""
        if self._config.keep_best and best_epoch(self.history, self._config.best_by) == len(self.history):
            self._best_weights.clear()  # first, so that two copies are never held
            self._best_weights += [np.asarray(weight).copy() for weight in self._variables.weights]

    def restore_best(self) -> None:
        """Go back to the weights that `remember_if_best` copied, if it did."""
        for weight, values in zip(self._variables.weights, self._best_weights, strict=False):
            weight.assign(values)

    def save(self) -> None:
        """Replace the checkpoint, if there is one."""
        if self._checkpoint:
            self._checkpoint.replace(self._write)

    def _write(self, path: Path) -> None:
        # Given variables, NumPy copies one at a time. All at once they can be gigabytes.
        np.savez(path, *self._variables.state, *self._best_weights, history=json.dumps(self.history))

    def _resume(self, path: Path) -> None:
        state = self._variables.state
        with np.load(path, allow_pickle=False) as saved:
            for index, variable in enumerate(state):
                variable.assign(saved[f"arr_{index}"])
            self._best_weights = [saved[f"arr_{index}"] for index in range(len(state), len(saved.files) - 1)]
            self.history = json.loads(str(saved["history"]))
        console.print(f"Going on after epoch {len(self.history)}.")

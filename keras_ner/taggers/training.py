"""The loop over epochs. Stopped at any moment and started again, it ends with the same weights."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import keras
import numpy as np

from keras_ner.cache import CacheEntry
from keras_ner.progress import bar, console, duration

Window = TypeVar("Window")
Epoch = dict[str, float]  # what was measured in one epoch


def batches(windows: Sequence[Window], size: int) -> list[Sequence[Window]]:
    return [windows[start : start + size] for start in range(0, len(windows), size)]


def train(
    model: keras.Model,
    *,
    windows: Callable[[int], Sequence[Window]],
    step: Callable[[Sequence[Window]], Epoch],
    validate: Callable[[], Epoch],
    batch_size: int,
    epochs: int,
    seed: int,
    checkpoint: CacheEntry | None = None,
) -> list[Epoch]:
    """Train a compiled model, going on from the checkpoint if there is one. Returns the history.

    `windows` gives an epoch's windows, as many in one epoch as in another. `step` trains on a batch of them.
    """
    model.optimizer.build(model.trainable_variables)
    history = _restore(model, checkpoint) if checkpoint else []
    steps = len(batches(windows(0), batch_size))
    with bar(f"Training for {epochs} epochs", epochs * steps, len(history) * steps) as shown:
        for epoch in range(len(history), epochs):
            started = time.perf_counter()
            # The order depends on the seed and the epoch alone, not on what ran before.
            current = windows(epoch)
            order = np.random.default_rng([seed, epoch]).permutation(len(current))
            totals: defaultdict[str, float] = defaultdict(float)
            for batch in batches([current[index] for index in order], batch_size):
                for name, mean in step(batch).items():
                    totals[name] += float(mean) * len(batch)
                shown.advance()
            means = {name: total / len(current) for name, total in totals.items()}
            measured = {**means, **validate(), "seconds": time.perf_counter() - started}
            history.append({name: round(float(value), 6) for name, value in measured.items()})
            if checkpoint:
                checkpoint.replace(lambda path: _save(model, history, path))
            if not console.is_terminal:  # a log file shows no bars
                left = duration(measured["seconds"] * (epochs - epoch - 1))
                console.print(f"  epoch {epoch + 1} of {epochs}: loss {means['loss']:.4f}, {left} left")
    return history


def _state(model: keras.Model) -> list[keras.Variable]:
    """The weights that learn, dropout's random generators, and the optimiser's step and moments."""
    # A model's metrics add variables of their own at the first step, and carry nothing over.
    frozen = {id(weight) for weight in model.non_trainable_weights}
    changing = [variable for layer in model.layers for variable in layer.variables if id(variable) not in frozen]
    return [*changing, *model.optimizer.variables]


def _save(model: keras.Model, history: list[Epoch], path: Path) -> None:
    np.savez(path, *(variable.numpy() for variable in _state(model)), history=json.dumps(history))


def _restore(model: keras.Model, checkpoint: CacheEntry) -> list[Epoch]:
    if not (path := checkpoint.find()):
        return []
    with np.load(path, allow_pickle=False) as saved:
        for index, variable in enumerate(_state(model)):
            variable.assign(saved[f"arr_{index}"])
        history = json.loads(str(saved["history"]))
    console.print(f"Going on after epoch {len(history)}.")
    return history

"""A CRFsuite model, trained at first use and kept in the cache."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import pycrfsuite

from keras_ner.cache import CacheEntry
from keras_ner.progress import Bar, bar

Attributes = list[str] | dict[str, str | bool]  # of one word
Example = tuple[list[Attributes], list[str]]


class _Trainer(pycrfsuite.Trainer):
    bar: Bar

    def message(self, message: str) -> None:
        if self.logparser.feed(message) == "iteration":
            self.bar.advance()


def cached_model(
    entry: CacheEntry,
    examples: Callable[[], Iterable[Example]],
    parameters: Mapping[str, float],
    description: str,
) -> Path:
    """Trains by L-BFGS, which draws no random numbers: a rebuilt model equals the first one."""

    def train(path: Path) -> None:
        trainer = _Trainer("lbfgs", dict(parameters))
        with bar(description, int(parameters["max_iterations"])) as trainer.bar:
            for attributes, tags in examples():
                trainer.append(attributes, tags)
            trainer.train(str(path))

    return entry.find_or_build(train)


def open_tagger(model: Path) -> pycrfsuite.Tagger:
    tagger = pycrfsuite.Tagger()
    tagger.open(str(model))
    return tagger

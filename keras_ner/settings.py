"""The settings of every model, with all defaults in view."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Literal

from keras_ner.errors import KerasNerError

BERT_PT = "neuralmind/bert-base-portuguese-cased"
BERT_ML = "google-bert/bert-base-multilingual-cased"
TINY_ENCODER = "tiny-random"


class Pooling(StrEnum):
    """How the encoder's last layers become one vector per piece (Silva, Table 5.3)."""

    LAST = "last layer"
    SUM_2 = "sum of 2"
    SUM_4 = "sum of 4"
    CONCAT_2 = "concatenation of 2"
    CONCAT_4 = "concatenation of 4"

    @property
    def layers(self) -> int:
        return 1 if self is Pooling.LAST else int(self.value[-1])

    @property
    def concatenates(self) -> bool:
        return self in (Pooling.CONCAT_2, Pooling.CONCAT_4)


class Feature(StrEnum):
    """The linguistic features (Silva, sections 5.2.2 to 5.2.4)."""

    POS = "pos"
    ORTHOGRAPHIC = "orthographic"
    LEXICAL = "lexical"


ALL_FEATURES = tuple(Feature)


@dataclass(frozen=True, kw_only=True)
class BiLSTMConfig:
    """Silva's BiLSTM on frozen BERT vectors. The defaults are the thesis's (section 5.4).

    A run is named after the settings that differ from these defaults. So a default never
    changes, and the default of a new setting is the behaviour without it.
    """

    encoder: str = BERT_PT  # a Hugging Face name, `name@revision`, or a folder
    pooling: Pooling = Pooling.CONCAT_4
    window: int = 128  # S, in pieces
    stride: int = 64  # P
    features: tuple[Feature, ...] = ()
    feature_size: int = 75
    word_lists: Path | None = None  # replaces the lexical feature's own lists
    units: int = 512  # each way
    dropout: float = 0.5
    input_dropout: float = 0.0
    learning_rate: float = 1e-3
    rate_decay: float = 1e-5
    batch_size: int = 32
    epochs: int = 50
    validation_share: float = 0.1
    validation_unit: Literal["documents", "windows"] = "documents"

    def __post_init__(self) -> None:
        # One order for any spelling of a subset, so that equal models share their runs.
        chosen = {Feature(name) for name in self.features}
        object.__setattr__(self, "features", tuple(f for f in Feature if f in chosen))
        object.__setattr__(self, "pooling", Pooling(self.pooling))
        for name in ("window", "stride", "feature_size", "units", "batch_size", "epochs"):
            if getattr(self, name) < 1:
                raise KerasNerError(f"{name} must be at least 1, not {getattr(self, name)}.")
        if self.stride > self.window:
            raise KerasNerError(f"A stride of {self.stride} would skip pieces between windows of {self.window}.")

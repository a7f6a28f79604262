"""Every model's config, and how a user's options become one.

The defaults of the four classes are the theses'. `SOUND_DEFAULTS` are those for a corpus of one's own. The default of
a new setting is the behaviour without it, so that an older saved model, which does not state it, predicts as it did.
"""

import json
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from difflib import get_close_matches
from enum import StrEnum
from importlib import metadata, util
from math import isfinite
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter, ValidationError

from keras_ner.corpus.text_file import read_text
from keras_ner.errors import KerasNerError
from keras_ner.progress import console

BERT_PT = "neuralmind/bert-base-portuguese-cased"
BERT_ML = "google-bert/bert-base-multilingual-cased"
XLM_R = "FacebookAI/xlm-roberta-base"
XLM_R_LARGE = "FacebookAI/xlm-roberta-large"
TINY_ENCODER = "tiny-random"
PIPELINE = "pt_core_news_sm"  # spaCy's Portuguese pipeline

BestBy = Literal["f1", "loss"]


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
# The rows of Silva's Tables 6.8 and 6.9.
FEATURE_SETS = {
    "all features": ALL_FEATURES,
    "lexical": (Feature.LEXICAL,),
    "orthographic": (Feature.ORTHOGRAPHIC,),
    "POS": (Feature.POS,),
    "orthographic+lexical": (Feature.ORTHOGRAPHIC, Feature.LEXICAL),
    "orthographic+POS": (Feature.ORTHOGRAPHIC, Feature.POS),
    "lexical+POS": (Feature.LEXICAL, Feature.POS),
}


@dataclass(frozen=True, kw_only=True)
class BiLSTMConfig:
    """Silva's BiLSTM on frozen BERT vectors (section 5.4)."""

    encoder: str = BERT_PT  # a Hugging Face name, `name@revision`, or a folder
    pooling: Pooling = Pooling.CONCAT_4
    window: int = 128  # S, in pieces
    stride: int = 64  # P
    wrap_windows: bool = False  # [CLS] and [SEP] around every window, not just around the document
    spurious_labels: bool = True  # X, CLS, SEP and PAD as classes; if not, only first pieces count
    features: tuple[Feature, ...] = ()
    feature_size: int = 75
    word_lists: Path | None = None  # replaces the lexical feature's own lists
    units: int = 512  # each way
    dropout: float = 0.5
    input_dropout: float = 0.0
    crf: bool = False  # it reads first pieces, so it turns `spurious_labels` off
    legal_tags: bool = False  # never predict an I- that continues nothing
    learning_rate: float = 1e-3
    rate_decay: float = 1e-5
    batch_size: int = 32
    epochs: int = 50
    validation_share: float = 0.1
    validation_unit: Literal["documents", "windows"] = "documents"
    keep_best: bool = False  # the epoch with the best validation F1, not the last
    best_by: BestBy = "f1"  # or the lowest validation "loss", for `keep_best` and `patience`
    patience: int | None = None  # stop after so many epochs without a better validation F1
    retokenize: bool = False  # one rule for words, whatever a corpus's tokens; entities end at its borders
    whole_compounds: bool | None = None  # no entity cuts 8.666/93. With `retokenize`, None lets the corpus decide

    def __post_init__(self) -> None:
        object.__setattr__(self, "pooling", Pooling(self.pooling))
        _settle(self)


@dataclass(frozen=True, kw_only=True)
class FineTuneConfig:
    """Silva's fine-tuned BERT (section 5.4). Settings without a comment are as in `BiLSTMConfig`."""

    encoder: str = BERT_PT
    window: int = 512
    stride: int = 128
    wrap_windows: bool = False
    moving_borders: bool = False  # training windows do not overlap, and are cut anew in each epoch
    other_cases: float = 0.0  # each epoch has this share of windows more, half in upper case and half in lower
    spurious_labels: bool = True
    features: tuple[Feature, ...] = ()
    feature_size: int = 75
    word_lists: Path | None = None
    crf: bool = False
    legal_tags: bool = False
    outside_bias: float = 0.0  # the head's first bias for the tag O, which most words have
    freeze_embeddings: bool = False  # the pieces' embeddings: half the weights of a multilingual encoder, or more
    learning_rate: float = 1e-5
    head_rate: float | None = None  # for all that is not the encoder; None is `learning_rate`
    depth_factor: float = 1.0  # each block of the encoder learns at this share of the rate of the one above it
    warm_up: float = 100  # steps, or below 1 a share of all steps; a linear decay to zero follows
    weight_decay: float = 0.1
    clip_norm: float | None = None  # of all gradients together
    averaging: float = 0.0  # end with the weights' moving average, of which each step keeps this share
    batch_size: int = 16
    accumulation: int = 16  # a batch is computed in this many parts, to save memory
    mixed_precision: bool = True  # train in 16 bits where the hardware has them
    epochs: int = 50
    validation_share: float = 0.1
    keep_best: bool = False
    best_by: BestBy = "f1"
    patience: int | None = None
    retokenize: bool = False
    whole_compounds: bool | None = None

    def __post_init__(self) -> None:
        _settle(self)
        if self.averaging and self.keep_best:
            raise KerasNerError("averaging and keep_best both choose the final weights. Set keep_best = false.")


@dataclass(frozen=True, kw_only=True)
class WordBiLSTMConfig:
    """Chaves's BiLSTM-CRF on trained word embeddings (section 5.3.2). She states no sizes or rates: these are ours."""

    content_words_only: bool = True  # the network never sees stop words or special characters (section 5.4)
    window: int = 64  # in words
    stride: int = 48
    embedding_size: int = 100
    units: int = 100  # each way
    dropout: float = 0.5  # on the LSTM's input and output
    word_dropout: float = 0.5  # how often a word that training has only once is read as an unknown one
    crf: bool = True
    legal_tags: bool = False
    learning_rate: float = 5e-3
    batch_size: int = 16
    epochs: int = 100
    validation_share: float = 0.1
    keep_best: bool = False
    best_by: BestBy = "f1"
    patience: int | None = None
    retokenize: bool = False
    whole_compounds: bool | None = None

    def __post_init__(self) -> None:
        _check(self)


@dataclass(frozen=True, kw_only=True)
class CNNConfig:
    """Chaves's CNN: spaCy's entity recogniser (section 5.3.1). The rates are spaCy's own."""

    pretrained: bool = True  # start from the Portuguese pipeline, if it is installed
    window: int = 512  # in words
    stride: int = 448
    dropout: float = 0.1
    learning_rate: float = 1e-3
    batch_size: int = 8
    epochs: int = 100
    validation_share: float = 0.1
    keep_best: bool = False
    best_by: BestBy = "f1"
    patience: int | None = None
    retokenize: bool = False
    whole_compounds: bool | None = None

    def __post_init__(self) -> None:
        _check(self)


EncoderConfig = BiLSTMConfig | FineTuneConfig
Config = EncoderConfig | WordBiLSTMConfig | CNNConfig
MODELS: dict[str, type[Config]] = {
    "bert": FineTuneConfig,
    "bilstm": BiLSTMConfig,
    "word-bilstm": WordBiLSTMConfig,
    "cnn": CNNConfig,
}

_SIZES = ("window", "stride", "feature_size", "embedding_size", "units", "batch_size", "accumulation")
# Each range in words, with its test and the settings that must lie in it.
_RANGES: dict[str, tuple[Callable[[float], bool], tuple[str, ...]]] = {
    "at least 1": (lambda value: value >= 1, (*_SIZES, "epochs", "patience")),
    "above 0": (lambda value: value > 0, ("learning_rate", "head_rate", "depth_factor", "clip_norm")),
    "0 or more": (lambda value: value >= 0, ("rate_decay", "warm_up", "weight_decay", "other_cases", "outside_bias")),
    "from 0 to below 1": (
        lambda value: 0 <= value < 1,
        ("dropout", "input_dropout", "word_dropout", "validation_share", "averaging"),
    ),
}


def _settle(config: EncoderConfig) -> None:
    """Give the config one spelling, so that equal models share their runs."""
    chosen = {Feature(name) for name in config.features}
    object.__setattr__(config, "features", tuple(feature for feature in Feature if feature in chosen))
    object.__setattr__(config, "spurious_labels", config.spurious_labels and not config.crf)
    _check(config, special_tokens=2 * config.wrap_windows)


def _check(config: Config, special_tokens: int = 0) -> None:
    for words, (holds, names) in _RANGES.items():
        for name in names:
            value = getattr(config, name, None)
            if value is not None and not (holds(value) and isfinite(value)):
                raise KerasNerError(f"{name} must be {words}, not {value}.")
    if config.stride > config.window - special_tokens:
        raise KerasNerError(f"A stride of {config.stride} would skip text between windows of {config.window}.")


# Fine-tuning that takes minutes on two cores, where the thesis's takes half a day.
SHORT_FINE_TUNING: dict[str, Any] = {
    "window": 128,
    "stride": 96,  # 126 pieces between the special tokens, so 30 overlap when predicting
    "wrap_windows": True,
    "moving_borders": True,
    "spurious_labels": False,
    "freeze_embeddings": True,
    "learning_rate": 5e-5,
    "head_rate": 1e-3,
    "warm_up": 0.1,
    "weight_decay": 0.01,
    "clip_norm": 1.0,
    "batch_size": 8,
    "accumulation": 1,
    "epochs": 5,
    "validation_share": 0.0,
}
SHORT_RECIPE = FineTuneConfig(encoder=XLM_R, legal_tags=True, **SHORT_FINE_TUNING)

# Chaves states the epochs, the batch and the loss (sections 5.3.3 and 5.6). The rest is usual in spaCy, which she used.
CHAVES_BERT = FineTuneConfig(
    window=128,
    stride=96,
    wrap_windows=True,
    spurious_labels=False,
    learning_rate=5e-5,
    warm_up=0.1,
    weight_decay=0.01,
    clip_norm=1.0,
    batch_size=128,
    epochs=75,
)

# For a corpus of one's own, where no preset is asked for.
SOUND_DEFAULTS: dict[str, Config] = {
    "bert": replace(SHORT_RECIPE, encoder=BERT_PT, validation_share=0.1, keep_best=True),
    "bilstm": BiLSTMConfig(stride=96, wrap_windows=True, spurious_labels=False, legal_tags=True, keep_best=True),
    "word-bilstm": WordBiLSTMConfig(content_words_only=False, legal_tags=True, epochs=50, keep_best=True),
    "cnn": CNNConfig(epochs=30, keep_best=True),
}
PRESETS: dict[str, dict[str, Config]] = {
    "silva": {"bert": FineTuneConfig(), "bilstm": BiLSTMConfig()},
    "chaves": {"bert": CHAVES_BERT, "word-bilstm": WordBiLSTMConfig(), "cnn": CNNConfig()},
}


def choose(options: Mapping[str, Any], file: Path | None = None) -> Config:
    """The config for a user's corpus.

    Args:
        options: `model`, `preset` and any settings. They come before the file's. One that is None is not given.
        file: settings in TOML or JSON. They come before the preset's, or without one, before the sound defaults.
    """
    stated = _read(file) if file else {}
    stated |= {name: value for name, value in options.items() if value is not None}
    model = _one_of(stated.pop("model", "bert"), MODELS, "model")
    start = _starting_config(model, stated.pop("preset", None))

    if not isinstance(start, EncoderConfig) and stated.pop("encoder", None):
        console.print(f"Note: {model} has no encoder, so it ignores the one named.")
    if isinstance(stated.get("features"), str):
        names = stated["features"].casefold().replace(",", " ").split()
        stated["features"] = ALL_FEATURES if names == ["all"] else names
    if isinstance(stated.get("window"), int):
        stated.setdefault("stride", max(1, start.stride * stated["window"] // start.window))

    config = checked(model, asdict(start) | stated, f"{file}: " if file else "")
    if isinstance(config, BiLSTMConfig) and config.validation_unit == "windows":
        raise KerasNerError(
            'validation_unit = "windows" is only for reproducing Table 5.3: windows overlap, so it would validate on '
            "training text. Leave it out."
        )
    return as_installed(config)


def _starting_config(model: str, preset: str | None) -> Config:
    offered = PRESETS[_one_of(preset, PRESETS, "preset")] if preset else SOUND_DEFAULTS
    if model not in offered:
        raise KerasNerError(f"The preset {preset} has no model {model}. It has: {', '.join(offered)}.")
    # Also with a preset: a user's model will be given strings, whatever tokens its corpus has.
    return replace(offered[model], retokenize=True)


def named(name: str, options: Mapping[str, Any]) -> Config:
    """The config that a `name` of `compare` stands for, with the `options` on top.

    A name is a settings file, or words joined by `+`: a model, a preset, `crf`, features. Such as `bilstm+pos+crf`.
    """
    if Path(name).is_file() or Path(name).suffix:
        return choose(options, Path(name))
    stated: dict[str, Any] = {}
    for part in name.casefold().split("+"):
        part = part.strip()
        if part in MODELS and "model" not in stated:
            stated["model"] = part
        elif part in PRESETS and "preset" not in stated:
            stated["preset"] = part
        elif part == "crf":
            stated["crf"] = True
        elif part == "features":
            stated["features"] = list(ALL_FEATURES)
        elif part in ALL_FEATURES:
            stated.setdefault("features", []).append(part)
        else:
            known = ", ".join([*MODELS, *PRESETS, "crf", "features", *ALL_FEATURES])
            raise KerasNerError(f"{name!r} is no settings file, nor one model with additions joined by +: {known}.")
    return choose({**stated, **options})


def checked(model: str, settings: Mapping[str, Any], origin: str) -> Config:
    """The config of this `model` with these `settings`. A message about a wrong one starts with their `origin`."""
    known = list(asdict(MODELS[model]()))
    for name in settings:
        if name not in known:
            hint = "".join(f" Did you mean {near}?" for near in get_close_matches(name, known, 1))
            raise KerasNerError(f"{origin}{name} is not a setting of {model}.{hint}")
    values = dict(settings)
    if "encoder" in values:
        values["encoder"] = str(values["encoder"])  # it may be a path
    try:
        return TypeAdapter(MODELS[model]).validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise KerasNerError(f"{origin}{first['loc'][0]} cannot be {first['input']!r}. {first['msg']}.") from error


def model_name(config: Config) -> str:
    """The name in `MODELS` of the model that `config` is for."""
    return next(name for name, kind in MODELS.items() if isinstance(config, kind))


def require_spacy() -> None:
    """Stop if spaCy is missing, without importing it."""
    if not util.find_spec("spacy"):
        raise KerasNerError('The model cnn needs spaCy. In your clone of keras_ner, run: pip install -e ".[cnn]"')


def installed_pipeline() -> str | None:
    """spaCy's Portuguese pipeline with its version, if it is installed."""
    try:
        return f"{PIPELINE}@{metadata.version(PIPELINE)}"
    except metadata.PackageNotFoundError:
        return None


def as_installed(config: Config) -> Config:
    """The `config` as it can run here: without its Portuguese pipeline, the CNN starts from a blank one."""
    if isinstance(config, CNNConfig) and not installed_pipeline():
        return replace(config, pretrained=False)
    return config


def _one_of(stated: Any, known: Mapping[str, Any], kind: str) -> str:
    name = str(stated).strip().casefold()
    if name not in known:
        raise KerasNerError(f"The {kind} {stated!r} is not one of: {', '.join(known)}.")
    return name


def _read(file: Path) -> dict[str, Any]:
    """TOML, or a JSON object. A path in it starts from the file's folder."""
    text = read_text(file)
    try:
        stated = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise KerasNerError(f"{file} is not valid TOML or JSON: {error}.") from error
    settings = {name.casefold().replace("-", "_"): value for name, value in stated.items()}
    for name in ("word_lists", "encoder"):
        if isinstance(settings.get(name), str) and (file.parent / settings[name]).exists():
            settings[name] = str(file.parent / settings[name])
    return settings

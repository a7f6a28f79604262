"""The four budgets that a table can be made on, and the words for how a config departs from the thesis's."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from keras_ner.encoding.source import resolve_encoder
from keras_ner.phrases import counted
from keras_ner.settings import (
    BERT_ML,
    BERT_PT,
    PIPELINE,
    SHORT_FINE_TUNING,
    TINY_ENCODER,
    XLM_R,
    XLM_R_LARGE,
    BiLSTMConfig,
    CNNConfig,
    Config,
    EncoderConfig,
    Feature,
    FineTuneConfig,
    Pooling,
    WordBiLSTMConfig,
)


@dataclass(frozen=True, kw_only=True)
class Budget:
    """What a profile spends on one kind of model."""

    settings: Mapping[str, Any] = field(default_factory=dict)  # in place of the thesis's
    most_epochs: int | None = None
    most_seeds: int | None = None


@dataclass(frozen=True, kw_only=True)
class Profile:
    """How far each kind of model departs from the thesis, to fit what can be downloaded and computed."""

    name: str
    budgets: Mapping[type[Config], Budget] = field(default_factory=dict)
    documents: int | None = None  # only the first ones of each corpus
    overrides: Mapping[str, Any] = field(default_factory=dict)  # the user's: options of a script

    @property
    def is_result(self) -> bool:
        return self.documents is None

    def seeds(self, config: Config, wanted: int) -> int:
        """How many runs of `config` it makes, where the table has `wanted`."""
        if "seeds" in self.overrides:
            return self.overrides["seeds"]
        return min(wanted, self._budget(config).most_seeds or wanted)

    def covers(self, config: EncoderConfig, varied: Collection[str]) -> bool:
        """Whether it makes the row of `config`, in a table that compares the settings `varied`.

        Where a row stands for an encoder, a profile with an encoder of its own makes that one's rows alone. A
        fine-tuned model is its encoder, so its row always does.
        """
        stands_for_its_encoder = "encoder" in varied or isinstance(config, FineTuneConfig)
        if not stands_for_its_encoder or "encoder" in self.overrides:
            return True
        encoder = self._budget(config).settings.get("encoder", config.encoder)
        return encoder in (config.encoder, TINY_ENCODER)

    def adapt[C: Config](self, config: C, varied: Collection[str] = ()) -> C:
        """The thesis's `config` on this budget. What the table compares, `varied`, stays, except in a smoke check."""
        budget = self._budget(config)
        changes = {"epochs": min(config.epochs, budget.most_epochs or config.epochs), **budget.settings}
        if self.is_result:
            for setting in varied:
                changes.pop(setting, None)
        for setting, value in self.overrides.items():
            if hasattr(config, setting):
                changes[setting] = value
        if Feature.LEXICAL not in getattr(config, "features", ()):
            changes.pop("word_lists", None)
        return replace(config, **changes)

    def for_recipes(self) -> "Profile":
        """A recipe of our own already fits two cores, so only a smoke check changes its settings."""
        if not self.is_result:
            return self
        budgets = {kind: replace(budget, settings={}) for kind, budget in self.budgets.items()}
        return replace(self, budgets=budgets)

    def _budget(self, config: Config) -> Budget:
        return self.budgets.get(type(config), Budget())


THESIS = Profile(name="thesis")
# Summing four layers is the thesis's best pooling for multilingual BERT (Table 5.3).
_MULTILINGUAL_VECTORS = {"encoder": BERT_ML, "pooling": Pooling.SUM_4}
MULTILINGUAL = Profile(
    name="multilingual",
    budgets={
        BiLSTMConfig: Budget(settings=_MULTILINGUAL_VECTORS),
        FineTuneConfig: Budget(settings={"encoder": BERT_ML}),
    },
)
CPU = Profile(
    name="cpu",
    budgets={
        BiLSTMConfig: Budget(settings=_MULTILINGUAL_VECTORS, most_epochs=10, most_seeds=5),
        FineTuneConfig: Budget(settings={"encoder": BERT_ML, **SHORT_FINE_TUNING}, most_seeds=2),
        WordBiLSTMConfig: Budget(most_seeds=3),
        # Blank even where the pipeline is installed, so that the stored runs have the same names everywhere.
        CNNConfig: Budget(settings={"pretrained": False}, most_epochs=30, most_seeds=3),
    },
)
SMOKE = Profile(
    name="smoke",
    budgets={
        BiLSTMConfig: Budget(settings={"encoder": TINY_ENCODER, "units": 16}, most_epochs=1, most_seeds=2),
        FineTuneConfig: Budget(settings={"encoder": TINY_ENCODER, "accumulation": 1}, most_epochs=1, most_seeds=2),
        WordBiLSTMConfig: Budget(settings={"units": 16}, most_epochs=1, most_seeds=2),
        CNNConfig: Budget(settings={"pretrained": False}, most_epochs=1, most_seeds=2),
    },
    documents=4,
)
PROFILES = {profile.name: profile for profile in (THESIS, MULTILINGUAL, CPU, SMOKE)}  # the most faithful first
FOR_RESULTS = (THESIS, MULTILINGUAL, CPU)

_ENCODERS = {
    BERT_ML: "multilingual BERT",
    BERT_PT: "BERTimbau",
    XLM_R: "XLM-RoBERTa base",
    XLM_R_LARGE: "XLM-RoBERTa large",
    TINY_ENCODER: "a tiny random encoder",
}
# Off, then on.
_SWITCHES = {
    "wrap_windows": ("special tokens around each document", "special tokens around each window"),
    "moving_borders": ("overlapping training windows", "training windows cut anew each epoch"),
    "spurious_labels": ("loss on first pieces", "loss on every piece"),
    "keep_best": ("the last epoch", "the best epoch"),
    "crf": ("no CRF", "a CRF"),
    "legal_tags": ("any tag sequence", "legal tag sequences only"),
    "freeze_embeddings": ("trained word embeddings", "frozen word embeddings"),
    "content_words_only": ("all words", "no stop words or special characters"),
    "pretrained": ("a blank pipeline", f"starting from {PIPELINE}"),
}
# The thesis states none of these. A table names its word lists and its dtype policy apart.
_UNSTATED = ("word_lists", "accumulation", "mixed_precision")


def departures(published: Config, config: Config, settings: Iterable[str] | None = None) -> list[str]:
    """In words, each setting of `config` that is not the `published` one: of all, or of these `settings`."""
    if settings is None:
        settings = [setting.name for setting in fields(config)]
    changed = changed_settings(published, config, settings)
    return [f"{describe(config, setting)} (thesis: {describe(published, setting)})" for setting in changed]


def changed_settings(published: Config, config: Config, settings: Iterable[str]) -> list[str]:
    """Those of the `settings` in which `config` differs from the `published` one."""
    changed = []
    for setting in settings:
        if setting not in _UNSTATED and describe(config, setting) != describe(published, setting):
            changed.append(setting)
    return changed


def describe(config: Config, setting: str) -> str:
    """One `setting` of the `config` in words, such as "512 units"."""
    value = getattr(config, setting)
    if value is None:
        return "none"
    if setting == "encoder":
        return _encoder_in_words(value)
    if setting in _SWITCHES:
        return _SWITCHES[setting][value]
    if setting == "pooling":
        return f"{value} layers" if value.layers > 1 else f"the {value}"
    if setting in ("epochs", "units"):
        return counted(value, setting.removesuffix("s"))
    if setting == "warm_up":
        return f"warm-up {value:.0%}" if value < 1 else f"warm-up {counted(value, 'step')}"
    return f"{setting.replace('_', ' ')} {value}"


def _encoder_in_words(encoder: str) -> str:
    source = resolve_encoder(encoder)
    for name, words in _ENCODERS.items():
        if resolve_encoder(name) == source:
            return words
    return str(source)

"""The three budgets that a table can be made on, and how each departs from the thesis."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from keras_ner.encoding.source import resolve_encoder
from keras_ner.errors import KerasNerError
from keras_ner.settings import BERT_ML, BERT_PT, TINY_ENCODER, BiLSTMConfig, Feature, Pooling


@dataclass(frozen=True, kw_only=True)
class Profile:
    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)  # in place of the thesis's
    most_epochs: int | None = None
    most_seeds: int | None = None
    documents: int | None = None  # only the first ones of each corpus
    overrides: Mapping[str, Any] = field(default_factory=dict)  # the user's: settings, or "seeds"

    @property
    def is_result(self) -> bool:
        return self.documents is None

    def seeds(self, wanted: int) -> int:
        return self.overrides.get("seeds") or min(wanted, self.most_seeds or wanted)

    def covers(self, config: BiLSTMConfig, varied: Collection[str]) -> bool:
        """Where a table compares encoders, a profile with an encoder of its own makes that one's cells alone."""
        own = self.settings.get("encoder", config.encoder)
        return "encoder" not in varied or own in (config.encoder, TINY_ENCODER)

    def adapt(self, config: BiLSTMConfig, varied: Collection[str]) -> BiLSTMConfig:
        """The thesis's `config` on this budget. What the table compares, `varied`, stays, except in a smoke check."""
        if clash := sorted(set(varied) & set(self.overrides)):
            raise KerasNerError(f"This table compares values of {clash[0]}: choose among them with --only.")
        budget = {"epochs": min(config.epochs, self.most_epochs or config.epochs), **self.settings}
        changes = {name: value for name, value in budget.items() if name not in varied or not self.is_result}
        not_settings = {"seeds"} if Feature.LEXICAL in config.features else {"seeds", "word_lists"}
        overrides = {name: value for name, value in self.overrides.items() if name not in not_settings}
        return replace(config, **changes | overrides)


THESIS = Profile(name="thesis")
# Summing four layers is the thesis's best pooling for multilingual BERT (Table 5.3).
CPU = Profile(name="cpu", settings={"encoder": BERT_ML, "pooling": Pooling.SUM_4}, most_epochs=10, most_seeds=5)
SMOKE = Profile(name="smoke", settings={"encoder": TINY_ENCODER, "units": 16}, most_epochs=1, most_seeds=2, documents=4)
PROFILES = {profile.name: profile for profile in (THESIS, CPU, SMOKE)}  # the most faithful first


def departures(published: BiLSTMConfig, ours: BiLSTMConfig) -> list[str]:
    """Each setting that is not the thesis's, in words."""
    names = (setting.name for setting in fields(ours) if setting.name != "word_lists")
    pairs = {name: (describe(ours, name), describe(published, name)) for name in names}
    return [f"{mine} (thesis: {hers})" for mine, hers in pairs.values() if mine != hers]


def describe(config: BiLSTMConfig, setting: str) -> str:
    value = getattr(config, setting)
    if setting == "encoder":
        source = resolve_encoder(value)
        known = {BERT_ML: "multilingual BERT", BERT_PT: "BERTimbau", TINY_ENCODER: "a tiny random encoder"}
        return next((words for name, words in known.items() if resolve_encoder(name) == source), str(source))
    if setting == "pooling":
        return f"{value} layers" if value.layers > 1 else f"the {value}"
    if setting in ("epochs", "units"):
        return counted(value, setting.removesuffix("s"))
    return f"{setting.replace('_', ' ')} {value}"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"

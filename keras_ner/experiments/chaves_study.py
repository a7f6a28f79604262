"""The runs behind Chaves's tables, on any corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace

from keras_ner.corpus.catalogue import SAMPLE
from keras_ner.corpus.split import Method
from keras_ner.experiments.analyses import SplitCounts
from keras_ner.experiments.datasets import DEFAULT_CORPUS, ChavesSplit
from keras_ner.experiments.profiles import CPU, changed_settings, departures, describe
from keras_ner.experiments.runs import TrainingRun
from keras_ner.experiments.study import METRICS, Cell, Study, columns_for
from keras_ner.phrases import counted
from keras_ner.settings import (
    CHAVES_BERT,
    BiLSTMConfig,
    CNNConfig,
    Config,
    FineTuneConfig,
    WordBiLSTMConfig,
    as_installed,
)

MODELS: dict[str, Config] = {"CNN": CNNConfig(), "BiLSTM-CRF": WordBiLSTMConfig(), "BERT": CHAVES_BERT}
METHODS: tuple[Method, ...] = ("stratified", "shuffled", "in-order")
MEASURES = (*METRICS, "Balanced accuracy")

_SEEDS = 5  # of the cheap models. She made one run, which cannot tell a difference from luck
_COSTLY_SEEDS = 4  # the fewest with which Mann-Whitney's test can be significant
_BY_LOSS = "epochs chosen by validation loss"
_MIN_MENTIONS = 50
_SMOKE_MIN_MENTIONS = 3
_SMOKE_SCALE = 10  # her texts are about a tenth as long as HAREM's
_CORPUS_DESCRIPTIONS = {
    DEFAULT_CORPUS: "ulysses-comments, citizens' comments on bills,",
    SAMPLE: "the sample corpus, which is model-written and gives no result,",
}


class ChavesStudy(Study):
    """Each method gives the cells of some of her tables, on the corpus that the options name."""

    options = ("corpus", "min_mentions")

    def splits(self, *methods: Method, rare_labels: bool = True) -> list[Cell]:
        """The counts in the first split by each of the `methods`, with or without the `rare_labels`."""
        cells = []
        for method in methods:
            split = self._split(method, seed=0, rare_labels=rare_labels)
            cells.append(replace(_cell_on(split, row=method), runs=(SplitCounts(split),)))
        return self._chosen(cells)

    def by_split(self, config: Config, methods: Sequence[Method]) -> list[Cell]:
        """A row of the CNN's `config` for each of the `methods`. Each seed draws another split (section 5.5)."""
        seeds = range(self.profile.seeds(config, _SEEDS))
        cells = []
        for method in methods:
            splits = [self._split(method, seed, rare_labels=True) for seed in seeds]
            cells.append(self._trained_cell(method, "CNN", config, splits, what_varies="split"))
        return self._chosen(cells)

    def by_model(self, models: Mapping[str, Config]) -> list[Cell]:
        """A row for each of the `models`. All share one stratified split, without the rare labels (section 5.5.1).

        She chose each model's epochs by its validation loss (section 5.6), so a run keeps the epoch where that is
        lowest. The cpu profile keeps the last one, and fine-tunes once.
        """
        split = self._split("stratified", seed=0, rare_labels=False)
        cells = []
        for name, config in models.items():
            is_costly = isinstance(config, FineTuneConfig)
            if self.profile.name == CPU.name:
                splits = [split] * self.profile.seeds(config, 1 if is_costly else _SEEDS)
                cell = self._trained_cell(name, name, config, splits, what_varies="seed")
                cells.append(replace(cell, departures=(f"the last epoch (thesis: {_BY_LOSS})", *cell.departures)))
            else:
                splits = [split] * self.profile.seeds(config, _COSTLY_SEEDS if is_costly else _SEEDS)
                cell = self._trained_cell(name, name, _by_loss(config), splits, what_varies="seed")
                cells.append(replace(cell, protocol=(*cell.protocol, _BY_LOSS)))
        return self._chosen(cells)

    def silvas_model(self, name: str, config: BiLSTMConfig) -> list[Cell]:
        """A row under this `name` for the other thesis's `config`, on the split of `by_model`. It is beyond cpu."""
        split = self._split("stratified", seed=0, rare_labels=False)
        cell = replace(_cell_on(split, name), columns=columns_for(MEASURES))
        if self.profile.name == CPU.name:
            return self._chosen([cell])
        adapted = self.profile.adapt(_by_loss(config))
        seeds = range(self.profile.seeds(config, _COSTLY_SEEDS))
        runs = tuple(TrainingRun(adapted, split, seed, title=name) for seed in seeds)
        settings = [describe(adapted, setting) for setting in ("encoder", "pooling", "epochs")]
        added = f"{name} is added, with {', '.join(settings)} and {counted(len(runs), 'seed')}"
        cell = replace(cell, runs=runs, protocol=(*cell.protocol, _BY_LOSS), departures=(*cell.departures, added))
        return self._chosen([cell])

    @property
    def min_mentions(self) -> int:
        """A label with fewer is rare."""
        default = _MIN_MENTIONS if self.profile.is_result else _SMOKE_MIN_MENTIONS
        return self.profile.overrides.get("min_mentions", default)

    def _split(self, method: Method, seed: int, *, rare_labels: bool) -> ChavesSplit:
        return ChavesSplit(
            corpus=self.profile.overrides.get("corpus", DEFAULT_CORPUS),
            documents=self.profile.documents and self.profile.documents * _SMOKE_SCALE,
            method=method,
            seed=seed,
            min_mentions=0 if rare_labels else self.min_mentions,
        )

    def _trained_cell(
        self, row: str, model: str, published: Config, splits: Sequence[ChavesSplit], what_varies: str
    ) -> Cell:
        """With a run on each of the splits."""
        config = as_installed(self.profile.adapt(published))
        cell = _cell_on(splits[0], row)

        differences = list(cell.departures)
        changes = _changes(published, config)
        if len(splits) > 1:
            changes.append(f"{counted(len(splits), what_varies)} (thesis: 1)")
        if changes:
            differences.append(f"for {model}, {', '.join(changes)}")
        substitutes = list(cell.substitutes)
        if isinstance(config, WordBiLSTMConfig) and config.content_words_only:
            substitutes.append("the stop words are model-written")

        return replace(
            cell,
            model=model,
            columns=columns_for(MEASURES),
            runs=tuple(TrainingRun(config, split, seed, title=model) for seed, split in enumerate(splits)),
            departures=tuple(differences),
            substitutes=tuple(substitutes),
        )


def _by_loss(config: Config) -> Config:
    return replace(config, keep_best=True, best_by="loss")


def _cell_on(split: ChavesSplit, row: str) -> Cell:
    """A cell that says which corpus and labels it has."""
    corpus = _CORPUS_DESCRIPTIONS.get(split.corpus, "your corpus")
    stand_in = f"{corpus} is a stand-in for Chaves's confidential police reports"
    cell = Cell(model=row, row=row, substitutes=(stand_in,), is_result=split.corpus != SAMPLE)
    if not split.min_mentions:
        return cell
    dropped = f"labels with under {split.min_mentions} mentions are dropped"
    if split.min_mentions == _MIN_MENTIONS:
        return replace(cell, protocol=(dropped,))
    return replace(cell, protocol=(dropped,), departures=(f"{dropped} (thesis: {_MIN_MENTIONS})",))


def _changes(published: Config, config: Config) -> list[str]:
    """She states few settings. The others are ours in any profile, so they are given without her value."""
    stated_by_chaves = {"encoder", "pretrained", "epochs"}
    if isinstance(config, FineTuneConfig):
        stated_by_chaves.add("batch_size")
    stated = []
    unstated = []
    for setting in fields(config):
        if setting.name in stated_by_chaves:
            stated.append(setting.name)
        elif setting.name != "validation_share":  # the split has its own part
            unstated.append(setting.name)
    changes = departures(published, config, stated)
    for name in changed_settings(published, config, unstated):
        changes.append(describe(config, name))
    return changes

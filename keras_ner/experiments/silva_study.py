"""The runs behind Silva's tables, on HAREM."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from keras_ner.corpus.tags import OUTSIDE
from keras_ner.errors import KerasNerError
from keras_ner.experiments.analyses import (
    COUNTED_CORPORA,
    ConnectiveErrors,
    EntityCounts,
    PosScores,
    SpotterScores,
    TokenConfusions,
)
from keras_ner.experiments.harem import SOUZAS_GOLD, TOTAL, WITHOUT_REPEATS, Harem, Scenario
from keras_ner.experiments.profiles import CPU, departures, describe
from keras_ner.experiments.runs import TrainingRun
from keras_ner.experiments.study import Cell, Study, columns_for
from keras_ner.features.extractor import needs_pos
from keras_ner.features.spotter import ENTITY
from keras_ner.phrases import counted
from keras_ner.settings import BERT_ML, BERT_PT, BiLSTMConfig, EncoderConfig, Feature, FineTuneConfig

ROUNDS = 10  # her word for runs. Most of her figures have so many
STOPS = (10, 25, 50, 75)  # Table 5.12's epochs. The first is ours: the cpu profile's other runs end there
_POS_SUBSTITUTE = "POS tags come from our CRF trained on Mac-Morpho, not from nlpnet"
_SYMBOLS_SUBSTITUTE = "the entity spotter's special symbols are our reading of Table B.1"
_SPOTTER = Cell(model="CRF", row="CRF", substitutes=(_POS_SUBSTITUTE, _SYMBOLS_SUBSTITUTE))


class SilvaStudy(Study):
    """Each method takes the thesis's configs, and gives the cells that stand for them in the study's profile."""

    options = ("word_lists",)

    def runs(
        self,
        models: Mapping[str, EncoderConfig],
        *,
        scenarios: Sequence[Scenario] = (TOTAL,),
        rounds: int = ROUNDS,
        cpu_seeds: int | None = None,
        borrowed: Collection[str] = (),
    ) -> list[Cell]:
        """A row for each model in each scenario, such as "BiLSTM total", with a column for each metric.

        This only plans the runs, and reads the stored ones. `--train` makes the others, in `TrainingRun.execute`.

        Args:
            models: the thesis's configs, by name.
            scenarios: the sets of labels.
            rounds: the thesis's number of runs.
            cpu_seeds: the most of them that the cpu profile makes.
            borrowed: the models whose runs another table makes.
        """
        rows = []
        for model, config in models.items():
            for scenario in scenarios:
                cell = Cell(model=model, row=f"{model} {scenario.name}", scenario=scenario, borrowed=model in borrowed)
                rows.append((cell, config))
        most_seeds = cpu_seeds if self.profile.name == CPU.name else None
        return self._table(rows, rounds, most_seeds)

    def grid(
        self, models: Mapping[tuple[str, str], EncoderConfig], *, rounds: int = ROUNDS, seeds: int | None = None
    ) -> list[Cell]:
        """An F1 in the total scenario for each row and column.

        Args:
            models: the thesis's configs, by (row, column).
            rounds: the thesis's number of runs.
            seeds: how many of them a trial makes.
        """
        rows = []
        for (row, column), config in models.items():
            rows.append((Cell(model=row, row=row, columns={column: "F1"}), config))
        return self._table(rows, rounds, seeds)

    def recipe(self, name: str, config: FineTuneConfig, *, scenarios: Sequence[Scenario]) -> list[Cell]:
        """A `config` of our own, under a `name`: a row for each of the `scenarios` and each gold standard."""
        profile = self.profile.for_recipes()
        adapted = profile.adapt(config)
        cells = []
        for scenario in scenarios:
            harem = Harem(scenario, profile.documents, cross_checked=True)
            runs = [TrainingRun(adapted, harem, seed) for seed in range(profile.seeds(config, ROUNDS))]
            cell = Cell(model=name, row=f"{name} {scenario.name}", scenario=scenario, runs=tuple(runs))
            cell = _described(cell, adapted, published=FineTuneConfig())
            cells.append(cell)
            for gold in (WITHOUT_REPEATS, SOUZAS_GOLD):
                cells.append(replace(cell, row=f"{cell.row} {gold}", scoring=gold))
        return self._chosen(cells)

    def own_runs(self, models: Mapping[str, FineTuneConfig], harem: Harem, seeds: int) -> list[Cell]:
        """A row for each of our own `models` on this version of `harem`, with so many `seeds` in every profile."""
        profile = self.profile.for_recipes()
        harem = replace(harem, documents=profile.documents)
        seeds = profile.overrides.get("seeds", seeds)
        cells = []
        for name, config in models.items():
            adapted = profile.adapt(config)
            runs = tuple(TrainingRun(adapted, harem, seed, title=name) for seed in range(seeds))
            cell = Cell(model=name, row=name, scenario=harem.scenario, columns=columns_for(["F1"]), runs=runs)
            substitutes = (f"the encoder is {describe(adapted, 'encoder')}", *_substitutes(adapted))
            cells.append(replace(cell, substitutes=substitutes))
        return self._chosen(cells)

    def long_run(self, config: BiLSTMConfig) -> list[Cell]:
        """One run of `config`, with a row for each number of epochs."""
        if "epochs" in self.profile.overrides:
            raise KerasNerError("This table compares values of epochs, so it takes no --epochs.")
        published = replace(config, epochs=max(STOPS))
        adapted = self.profile.adapt(published, varied={"epochs"})
        seeds = range(self.profile.seeds(config, 1))
        runs = tuple(TrainingRun(adapted, self._harem(), seed, stops=STOPS) for seed in seeds)
        cell = _described(Cell(model="BiLSTM", row="", runs=runs), adapted, published, varied={"epochs"}, rounds=1)
        rows = [counted(stop, "epoch") for stop in STOPS]
        return self._chosen(replace(cell, row=row, scoring=row) for row in rows)

    def confusions(self, name: str, config: BiLSTMConfig) -> list[Cell]:
        """Those of each run of `config` in the total scenario, in a row called `name`."""
        adapted = self.profile.adapt(config)
        seeds = range(self.profile.seeds(config, ROUNDS))
        runs = tuple(TokenConfusions(TrainingRun(adapted, self._harem(), seed), self._store) for seed in seeds)
        return self._chosen([_described(Cell(model=name, row=name, runs=runs), adapted, config)])

    def entity_counts(self) -> list[Cell]:
        """With a column for each file of HAREM."""
        columns = columns_for(COUNTED_CORPORA)
        return self._chosen([Cell(model="HAREM", row="entities", columns=columns, runs=(EntityCounts(),))])

    def spotter(self) -> list[Cell]:
        """The scores of the CRF that spots entities for the lexical feature."""
        return self._chosen([replace(_SPOTTER, runs=(SpotterScores(self._harem()),))])

    def connectives(self) -> list[Cell]:
        """That CRF's errors on connectives."""
        run = ConnectiveErrors(SpotterScores(self._harem()), self._store)
        return self._chosen([replace(_SPOTTER, runs=(run,), columns=columns_for([ENTITY, OUTSIDE]))])

    def pos_tagger(self) -> list[Cell]:
        """Its accuracy, which with one tag per token is the micro F1."""
        run = PosScores(self._harem())
        return self._chosen([Cell(model="POS tagger", row="POS tagger", columns={"Accuracy": "F1"}, runs=(run,))])

    @property
    def bilstm_encoder(self) -> str:
        """The encoder that this profile gives the BiLSTM: by the tables' name for it, if they have one."""
        encoder = describe(self.profile.adapt(BiLSTMConfig()), "encoder")
        for name, known in {"BERT-ML": BERT_ML, "BERT-PT": BERT_PT}.items():
            if encoder == describe(BiLSTMConfig(encoder=known), "encoder"):
                return name
        return encoder

    def _harem(self, scenario: Scenario = TOTAL) -> Harem:
        return Harem(scenario, self.profile.documents)

    def _table(self, rows: Sequence[tuple[Cell, EncoderConfig]], rounds: int, most_seeds: int | None) -> list[Cell]:
        """Each cell with the runs that stand, in this profile, for so many rounds of its published config."""
        selected = [config for cell, config in rows if self._selected_columns(cell)]
        overridden = sorted(_varied_settings(selected) & set(self.profile.overrides))
        if overridden:
            raise KerasNerError(f"This table compares values of {overridden[0]}: choose one of them with --only.")

        varied = _varied_settings([config for _, config in rows])
        cells = []
        for cell, published in rows:
            if not self.profile.covers(published, varied):
                cells.append(cell)
                continue
            adapted = self.profile.adapt(published, varied)
            seeds = range(self.profile.seeds(published, most_seeds or rounds))
            runs = tuple(TrainingRun(adapted, self._harem(cell.scenario), seed) for seed in seeds)
            cells.append(_described(replace(cell, runs=runs), adapted, published, varied, rounds))
        return self._chosen(cells)


def _described(
    cell: Cell, config: EncoderConfig, published: EncoderConfig, varied: Collection[str] = (), rounds: int = ROUNDS
) -> Cell:
    """The cell with the words that say how its runs of `config` stand to the published ones."""
    protocol = []
    for setting in ("encoder", "pooling", "epochs"):
        if hasattr(config, setting) and setting not in varied:
            protocol.append(describe(config, setting))
    seeds = counted(len(cell.runs), "seed")
    differences = departures(published, config)
    if len(cell.runs) != rounds:
        differences.append(f"{seeds} (thesis: {rounds})")
    return replace(
        cell,
        family="BiLSTM" if isinstance(config, BiLSTMConfig) else "fine-tuner",
        protocol=(*protocol, seeds),
        departures=tuple(differences),
        substitutes=_substitutes(config),
    )


def _varied_settings(configs: Sequence[EncoderConfig]) -> set[str]:
    varied = set()
    for config in configs:
        for setting, value in vars(config).items():
            if value != getattr(configs[0], setting, value):
                varied.add(setting)
    return varied


def _substitutes(config: EncoderConfig) -> tuple[str, ...]:
    substitutes = []
    if needs_pos(config.features):
        substitutes.append(_POS_SUBSTITUTE)
    if Feature.LEXICAL in config.features:
        origin = "your own" if config.word_lists else "model-written"
        substitutes.append(f"the word lists are {origin}, not the thesis's")
        substitutes.append(_SYMBOLS_SUBSTITUTE)
    return tuple(substitutes)

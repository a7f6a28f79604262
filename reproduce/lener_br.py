"""LeNER-Br: how does the default recipe do on a corpus from outside the theses?"""

from keras_ner.cli.reproduce import main
from keras_ner.evaluation.scores import macro
from keras_ner.experiments.datasets import LenerBr
from keras_ner.experiments.profiles import describe
from keras_ner.experiments.runs import TrainingRun
from keras_ner.experiments.study import Cell, Study
from keras_ner.phrases import counted
from keras_ner.report.parts import Report, Table, gap_text, mean_entry, mean_text, number
from keras_ner.settings import XLM_R, choose

SEEDS = 3
# Each model with the average that was published for it. The first is from the README of peluz/lener-br, and the
# others from that of eduagarcia/roberta-legal-portuguese.
PUBLISHED = {
    "LSTM-CRF, by the corpus's authors": ("Micro F1", 86.61),
    "BERTimbau base": ("Macro F1", 88.34),
    "RoBERTaLexPT": ("Macro F1", 90.73),
}
NOTE = (
    "On LeNER-Br's test part, in percent: mean ± standard deviation over the runs. Each run trains on the training "
    "part and keeps the epoch that is best on the dev part. The published figures are quoted, not run here."
)


class LenerStudy(Study):
    """The runs of `keras-ner train` with no option but the encoder. Only a smoke check changes them."""

    def default_recipe(self) -> list[Cell]:
        profile = self.profile.for_recipes()
        config = profile.adapt(choose({"encoder": XLM_R}))
        seeds = profile.overrides.get("seeds", SEEDS)
        runs = tuple(TrainingRun(config, LenerBr(profile.documents), seed) for seed in range(seeds))
        model = f"{describe(config, 'encoder')}, {describe(config, 'epochs')}, {counted(seeds, 'seed')}"
        return self._chosen([Cell(model=model, row="default recipe", runs=runs)])


STUDY = LenerStudy


def build(study: LenerStudy) -> Report:
    table = Table("LeNER-Br", ["", "Average", "Ours", "Published", "Gap", "Runs"])
    for cell in study.default_recipe():
        scores = {"Micro F1": cell.values(), "Macro F1": [100 * macro(record.scores).f1 for record in cell.records]}
        for rival, (average, published) in PUBLISHED.items():
            entry = mean_entry(rival, average, scores[average], published)
            texts = [average, mean_text(entry) or "no runs", number(published), gap_text(entry), cell.run_count]
            table.add_row([rival, *texts], [entry])
        table = table.with_notes(
            f"Ours has the default settings of keras-ner train, with this encoder: {cell.model}.", NOTE
        )
    return Report(table)


if __name__ == "__main__":
    main(build, STUDY)

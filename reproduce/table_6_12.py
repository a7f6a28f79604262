"""Table 6.12: mean F1 by class, without and with features."""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.report.class_comparison import higher_by_class, mean_f1_by_class
from keras_ner.report.parts import Report
from keras_ner.settings import ALL_FEATURES, BiLSTMConfig

MODELS = {"BiLSTM": BiLSTMConfig(), "BiLSTM+features": BiLSTMConfig(features=ALL_FEATURES)}


def build(study: SilvaStudy) -> Report:
    cells = study.runs(MODELS)
    table = mean_f1_by_class(cells, "Table 6.12", "mean F1 by class in the total scenario")
    if len(cells) == len(MODELS):
        plain, featured = cells
        table = table.judging(higher_by_class("Features raise every class but TEM", featured, plain, but="TEM"))
    return Report(table)


if __name__ == "__main__":
    main(build)

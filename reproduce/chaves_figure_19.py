"""Chaves's Figure 19: each model's loss by epoch."""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.chaves_study import MODELS, ChavesStudy
from keras_ner.report.loss_curves import loss_curves, loss_table
from keras_ner.report.parts import Report

TITLE = "Chaves's Figure 19: loss by epoch"


def build(study: ChavesStudy) -> Report:
    cells = study.by_model(MODELS)
    return Report(loss_table(cells, TITLE), loss_curves(cells, TITLE))


if __name__ == "__main__":
    main(build)

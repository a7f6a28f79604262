"""Chaves's Table 4: the CNN by label, with and without stratifying."""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.chaves_study import METHODS, MODELS, ChavesStudy
from keras_ner.report.chaves_tables import chaves_own, label_scores
from keras_ner.report.parts import Report


def build(study: ChavesStudy) -> Report:
    cells = study.by_split(MODELS["CNN"], METHODS)
    return Report(label_scores(cells, "Table 4", "the CNN by label and split"), chaves_own("Table 4"))


if __name__ == "__main__":
    main(build)

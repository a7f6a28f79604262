"""Chaves's Table 2: each label's mentions in splits that are not stratified."""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.chaves_study import ChavesStudy
from keras_ner.report.chaves_tables import chaves_own
from keras_ner.report.parts import Report
from keras_ner.report.split_tables import mention_shares


def build(study: ChavesStudy) -> Report:
    cells = study.splits("shuffled", "in-order")  # she does not say which hers is
    return Report(*mention_shares(cells, "Table 2", "mentions by label"), chaves_own("Table 2"))


if __name__ == "__main__":
    main(build)

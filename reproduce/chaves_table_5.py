"""Chaves's Table 5: a stratified split without the rare labels."""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.chaves_study import ChavesStudy
from keras_ner.report.chaves_tables import chaves_own
from keras_ner.report.parts import Report
from keras_ner.report.split_tables import mention_shares


def build(study: ChavesStudy) -> Report:
    cells = study.splits("stratified", rare_labels=False)
    title = f"the labels with {study.min_mentions} mentions or more"
    return Report(*mention_shares(cells, "Table 5", title), chaves_own("Table 5"))


if __name__ == "__main__":
    main(build)

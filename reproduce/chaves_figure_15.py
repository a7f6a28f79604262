"""Chaves's Figure 15: how skewed the labels are."""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.chaves_study import ChavesStudy
from keras_ner.report.parts import Report
from keras_ner.report.split_tables import mention_bars, mention_totals

TITLE = "Chaves's Figure 15: mentions by label"


def build(study: ChavesStudy) -> Report:
    cells = study.splits("stratified")
    return Report(mention_totals(cells, TITLE), mention_bars(cells, TITLE, study.min_mentions))


if __name__ == "__main__":
    main(build)

"""Chaves's whole study: it writes all of her tables and figures, and shows whether her claims hold."""

import chaves_table_3
import chaves_table_7

from keras_ner.cli.reproduce import main
from keras_ner.experiments.chaves_study import ChavesStudy
from keras_ner.report.parts import Report


def build(study: ChavesStudy) -> Report:
    return Report(*chaves_table_3.build(study).tables, *chaves_table_7.build(study).tables)


if __name__ == "__main__":
    main(build, also="chaves_*")

"""Chaves's Table 7: does BERT beat the CNN, and the CNN the BiLSTM-CRF?"""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.chaves_study import MODELS, ChavesStudy
from keras_ner.report.chaves_claims import RANKING, judged
from keras_ner.report.parts import Report
from keras_ner.report.weighted_tables import overall_scores


def build(study: ChavesStudy) -> Report:
    cells = study.by_model(MODELS)
    return Report(overall_scores(cells, "Table 7", "the three models"), judged(cells, RANKING))


if __name__ == "__main__":
    main(build)

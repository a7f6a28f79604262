"""Chaves's Table 3: does stratifying raise the CNN's scores?"""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.chaves_study import METHODS, MODELS, ChavesStudy
from keras_ner.report.chaves_claims import STRATIFYING, judged
from keras_ner.report.parts import Report
from keras_ner.report.weighted_tables import overall_scores


def build(study: ChavesStudy) -> Report:
    cells = study.by_split(MODELS["CNN"], METHODS)
    return Report(overall_scores(cells, "Table 3", "the CNN with and without stratifying"), judged(cells, STRATIFYING))


if __name__ == "__main__":
    main(build)

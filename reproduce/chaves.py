"""Chaves's whole study: it writes all of her tables and figures, and shows whether her claims hold."""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.chaves_study import METHODS, MODELS, ChavesStudy
from keras_ner.report.chaves_claims import RANKING, STRATIFYING, judged
from keras_ner.report.parts import Report
from keras_ner.report.weighted_tables import overall_scores

ALSO = "chaves_*.py"


def build(study: ChavesStudy) -> Report:
    splits, models = study.by_split(MODELS["CNN"], METHODS), study.by_model(MODELS)
    return Report(
        overall_scores(splits, "Table 3", "the CNN with and without stratifying"),
        overall_scores(models, "Table 7", "the three models"),
        judged([*splits, *models], {**STRATIFYING, **RANKING}),
    )


if __name__ == "__main__":
    main(build)

"""Chaves's Table 7: does BERT beat the CNN and the BiLSTM-CRF?"""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.chaves_study import MODELS, ChavesStudy
from keras_ner.report.chaves_tables import beats_overall, overall_scores
from keras_ner.report.claims import claims_table
from keras_ner.report.parts import Report
from keras_ner.settings import BiLSTMConfig

STUDY = ChavesStudy
NOTE = "The models share one test set, so a finding covers the choice of seed and not that of the split."


def build(study: ChavesStudy) -> Report:
    cells = study.by_model(MODELS)
    claims = [
        *beats_overall("BERT beats the CNN", cells, ["BERT"], ["CNN"]),
        *beats_overall("BERT beats the BiLSTM-CRF", cells, ["BERT"], ["BiLSTM-CRF"]),
    ]
    cells += study.silvas_model("Silva's BiLSTM", BiLSTMConfig())
    return Report(overall_scores(cells, "Table 7", "her three models and Silva's"), claims_table(claims, NOTE))


if __name__ == "__main__":
    main(build, STUDY)

"""Figure 6.11: each class without and with features, in the total scenario."""

from dataclasses import replace

from keras_ner.cli.reproduce import main
from keras_ner.experiments.harem import TOTAL
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.models import bilstm
from keras_ner.report.claims import claims_table, label_is_best
from keras_ner.report.figures import class_dots
from keras_ner.report.parts import Report
from keras_ner.report.score_tables import typical_by_class
from keras_ner.settings import ALL_FEATURES

STUDY = SilvaStudy
MODELS = {"BiLSTM": bilstm.THESIS, "BiLSTM+features": replace(bilstm.THESIS, features=ALL_FEATURES)}
TITLE = "Figure 6.11: scores by class in the total scenario"
SILVA = (
    "In Silva's figure TEM scores highest, then LOC and PES. Features raise the F1 of six classes, and lower that of "
    "ACO, COI, OBR and TEM. OUT goes from 0 to about 11."
)


def build(study: SilvaStudy) -> Report:
    cells = study.runs(MODELS, scenarios=(TOTAL,))
    claims = [label_is_best("TEM", cell) for cell in cells]
    return Report(typical_by_class(cells, TITLE, SILVA), claims_table(claims), class_dots(cells, TITLE))


if __name__ == "__main__":
    main(build, STUDY)

"""Figure 6.12: each class without and with features, in the selective scenario."""

from dataclasses import replace

from keras_ner.cli.reproduce import main
from keras_ner.experiments.harem import SELECTIVE
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.models import bilstm
from keras_ner.report.claims import claims_table, metric_is_above
from keras_ner.report.figures import class_dots
from keras_ner.report.parts import Report
from keras_ner.report.score_tables import typical_by_class
from keras_ner.settings import ALL_FEATURES

STUDY = SilvaStudy
MODELS = {"BiLSTM": bilstm.THESIS, "BiLSTM+features": replace(bilstm.THESIS, features=ALL_FEATURES)}
TITLE = "Figure 6.12: scores by class in the selective scenario"
SILVA = "In Silva's figure the models differ most in LOC, ORG and VAL, and precision is above recall in all but ORG."


def build(study: SilvaStudy) -> Report:
    cells = study.runs(MODELS, scenarios=(SELECTIVE,))
    claims = [metric_is_above("Precision", "Recall", cell) for cell in cells]
    return Report(typical_by_class(cells, TITLE, SILVA), claims_table(claims), class_dots(cells, TITLE))


if __name__ == "__main__":
    main(build, STUDY)

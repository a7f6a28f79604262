"""Silva's open question: do her features help a fine-tuned BERT too?"""

from dataclasses import replace

from keras_ner.cli.reproduce import main
from keras_ner.experiments.harem import Harem
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.report.comparison import by_scenario, mann_whitney
from keras_ner.report.figures import f1_boxplots
from keras_ner.report.parts import Report
from keras_ner.report.score_tables import own_scores
from keras_ner.settings import ALL_FEATURES, SHORT_RECIPE

STUDY = SilvaStudy
MODELS = {"BERT": SHORT_RECIPE, "BERT+features": replace(SHORT_RECIPE, features=ALL_FEATURES)}
SEEDS = 4  # the fewest with which Mann-Whitney's test can be significant
NOTE = (
    "On MiniHAREM, in the total scenario. Both have the short recipe, with 5 epochs. The features join the encoder's "
    "last layer, before the head."
)


def build(study: SilvaStudy) -> Report:
    cells = study.own_runs(MODELS, Harem(cross_checked=True), SEEDS)  # cross-checked, to share the runs of beyond.py
    return Report(
        own_scores(cells, "A fine-tuned encoder without and with linguistic features", NOTE),
        mann_whitney(by_scenario(cells, "BERT+features", "BERT"), None, "features help a fine-tuned encoder"),
        f1_boxplots(cells, "F1 of a fine-tuned encoder without and with features"),
    )


if __name__ == "__main__":
    main(build, STUDY)

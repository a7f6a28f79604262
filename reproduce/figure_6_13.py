"""Figure 6.13: which classes does the BiLSTM with features confuse?"""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.report.count_tables import confusion_map, confusions
from keras_ner.report.parts import Report
from keras_ner.settings import ALL_FEATURES, BiLSTMConfig


def build(study: SilvaStudy) -> Report:
    cells = study.confusions("BiLSTM+features", BiLSTMConfig(features=ALL_FEATURES))
    return Report(
        confusions(cells, "Figure 6.13", "confusions by token"),
        confusion_map(cells, "Figure 6.13: tokens by gold and predicted class"),
    )


if __name__ == "__main__":
    main(build)

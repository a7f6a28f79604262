"""Figure 6.8: validation loss and accuracy, without and with features."""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.report.histories import by_epoch, curves
from keras_ner.report.parts import Report
from keras_ner.settings import ALL_FEATURES, BiLSTMConfig

MODELS = {"BiLSTM": BiLSTMConfig(), "BiLSTM+features": BiLSTMConfig(features=ALL_FEATURES)}
TITLE = "Figure 6.8: validation loss and accuracy by epoch"
NOTE = (
    "Per piece, in the total scenario. Silva's curves part after about 5 epochs, in favour of the features. Here the "
    "lexical feature's CRF has seen the validation documents, which flatters the features."
)


def build(study: SilvaStudy) -> Report:
    cells = study.runs(MODELS, rounds=1)
    panels = {
        (key.capitalize(), f"Validation {key} per piece"): {cell.model: (cell, f"validation_{key}") for cell in cells}
        for key in ("loss", "accuracy")
    }
    return Report(by_epoch(cells, ("validation_loss", "validation_accuracy"), TITLE, NOTE), curves(panels, TITLE))


if __name__ == "__main__":
    main(build)

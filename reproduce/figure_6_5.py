"""Figure 6.5: the spread of fine-tuned BERT-ML's scores, in the selective scenario."""

from keras_ner.cli.reproduce import main
from keras_ner.corpus.scenario import SELECTIVE
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.report.boxplots import score_boxplots
from keras_ner.report.parts import Report
from keras_ner.report.spread_tables import score_spread
from keras_ner.settings import BERT_ML, FineTuneConfig


def build(study: SilvaStudy) -> Report:
    cells = study.runs({"BERT-ML": FineTuneConfig(encoder=BERT_ML)}, scenarios=(SELECTIVE,))
    return Report(
        score_spread(cells, "Figure 6.5", "the spread of BERT-ML's scores in the selective scenario"),
        score_boxplots(cells, "Figure 6.5: precision, recall and F1 of BERT-ML"),
    )


if __name__ == "__main__":
    main(build)

"""Figure 6.6: the spread of fine-tuned BERT-PT's scores, in the total scenario."""

from keras_ner.cli.reproduce import main
from keras_ner.corpus.scenario import TOTAL
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.report.boxplots import score_boxplots
from keras_ner.report.parts import Report
from keras_ner.report.spread_tables import score_spread
from keras_ner.settings import BERT_PT, FineTuneConfig


def build(study: SilvaStudy) -> Report:
    cells = study.runs({"BERT-PT": FineTuneConfig(encoder=BERT_PT)}, scenarios=(TOTAL,))
    return Report(
        score_spread(cells, "Figure 6.6", "the spread of BERT-PT's scores in the total scenario"),
        score_boxplots(cells, "Figure 6.6: precision, recall and F1 of BERT-PT"),
    )


if __name__ == "__main__":
    main(build)

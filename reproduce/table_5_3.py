"""Table 5.3: which of BERT's layers make the best vectors?"""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.report.parts import Report
from keras_ner.report.score_tables import mean_scores
from keras_ner.settings import BERT_ML, BERT_PT, BiLSTMConfig, Pooling

MODELS = {
    (pooling.value, name): BiLSTMConfig(encoder=encoder, pooling=pooling, epochs=5)
    for pooling in Pooling
    for name, encoder in {"BERT-PT": BERT_PT, "BERT-ML": BERT_ML}.items()
}


def build(study: SilvaStudy) -> Report:
    return Report(mean_scores(study.grid(MODELS, seeds=5), "Table 5.3", "F1 by encoder and layers"))


if __name__ == "__main__":
    main(build)

"""Table 6.1: fine-tuned BERT, multilingual and Portuguese."""

from keras_ner.cli.reproduce import main
from keras_ner.corpus.scenario import SELECTIVE, TOTAL
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.report.claims import beats, claims_table
from keras_ner.report.parts import Report
from keras_ner.report.score_tables import mean_scores
from keras_ner.settings import BERT_ML, BERT_PT, FineTuneConfig

MODELS = {"BERT-ML": FineTuneConfig(encoder=BERT_ML), "BERT-PT": FineTuneConfig(encoder=BERT_PT)}


def build(study: SilvaStudy) -> Report:
    cells = study.runs(MODELS, scenarios=(TOTAL, SELECTIVE))
    claims = (
        beats(f"Fine-tuned BERT-PT beats BERT-ML ({name})", cells, [f"BERT-PT {name}"], [f"BERT-ML {name}"])
        for name in (TOTAL.name, SELECTIVE.name)
    )
    return Report(mean_scores(cells, "Table 6.1", "fine-tuned BERT"), claims_table(claims))


if __name__ == "__main__":
    main(build)

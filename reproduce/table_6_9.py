"""Table 6.9: which features help, in the selective scenario?"""

from keras_ner.cli.reproduce import main
from keras_ner.corpus.scenario import SELECTIVE
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.report.claims import claims_table, is_best
from keras_ner.report.parts import Report
from keras_ner.report.score_tables import mean_scores
from keras_ner.settings import FEATURE_SETS, BiLSTMConfig

MODELS = {name: BiLSTMConfig(features=features) for name, features in FEATURE_SETS.items()}


def build(study: SilvaStudy) -> Report:
    cells = study.runs(MODELS, scenarios=(SELECTIVE,), cpu_seeds=2)
    return Report(
        mean_scores(cells, "Table 6.9", "the BiLSTM with each set of features"),
        claims_table(
            [is_best("All features together are best (selective)", cells, "all features selective", of=len(MODELS))]
        ),
    )


if __name__ == "__main__":
    main(build)

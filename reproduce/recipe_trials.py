"""Trials for a better recipe: what does each change gain on documents held out of First HAREM?"""

from dataclasses import replace

from keras_ner.cli.reproduce import main
from keras_ner.experiments.harem import IN_OTHER_CASES, Harem
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.report.parts import Report
from keras_ner.report.score_tables import own_scores
from keras_ner.settings import SHORT_RECIPE

STUDY = SilvaStudy
# Each changes one thing.
TRIALS = {
    "short recipe": SHORT_RECIPE,
    "10 epochs": replace(SHORT_RECIPE, epochs=10),
    "windows of 256": replace(SHORT_RECIPE, window=256, stride=192, batch_size=4),  # as many pieces in a batch
    "trained CRF": replace(SHORT_RECIPE, crf=True),
    "bias of 6 for O": replace(SHORT_RECIPE, outside_bias=6),  # as Souza et al. have it
    "rates that fall with depth": replace(SHORT_RECIPE, depth_factor=0.9, learning_rate=8e-5),  # about the same mean
    "averaged weights": replace(SHORT_RECIPE, averaging=0.99),  # over about the last epoch
    "other cases": replace(SHORT_RECIPE, other_cases=0.5),
}
NOTE = (
    "Every run trains on the same three quarters of First HAREM's documents, and is scored on the other quarter, in "
    "the total scenario. MiniHAREM is never read. The short recipe has 5 epochs and windows of 128 pieces."
)


def build(study: SilvaStudy) -> Report:
    cells = study.own_runs(TRIALS, Harem(trial=True, in_other_cases=True), seeds=2)
    return Report(own_scores(cells, "Changes to the recipe, on held-out documents", NOTE, scorings=[*IN_OTHER_CASES]))


if __name__ == "__main__":
    main(build, STUDY)

"""Beyond the thesis: our best recipe beside its best model and the best published one."""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.harem import SELECTIVE, SOUZAS_GOLD, TOTAL
from keras_ner.experiments.silva_study import SilvaStudy
from keras_ner.report.parts import Report
from keras_ner.report.score_tables import beside_the_best
from keras_ner.settings import SHORT_RECIPE

STUDY = SilvaStudy
RIVALS = {None: "Silva: BERTimbau", SOUZAS_GOLD: "Souza et al.: BERTimbau-large + CRF"}
NOTES = (
    "The encoders differ unless the one named above is BERTimbau. All models are fine-tuned on First HAREM alone.",
    "The first row of each scenario is on Silva's gold standard. The second leaves out the three test documents that "
    "repeat training text; the others keep them, as the published figures do. The third tags Souza's text with the "
    "same models, trained on Silva's conversion. Souza et al. later reported 78.5 and 83.7.",
    "The recipe was fixed before these runs, from one trial that was itself scored on MiniHAREM.",
)


def build(study: SilvaStudy) -> Report:
    cells = study.recipe("best recipe", SHORT_RECIPE, scenarios=(TOTAL, SELECTIVE))
    return Report(beside_the_best(cells, RIVALS, "Our best recipe beside the best published models", *NOTES))


if __name__ == "__main__":
    main(build, STUDY)

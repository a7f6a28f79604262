"""Figure 6.3: K-means on the vectors of 100 entity words."""

from keras_ner.cli.reproduce import main
from keras_ner.experiments.embedding_study import EmbeddingStudy
from keras_ner.report.embedding_figures import clusters
from keras_ner.report.parts import Report


def build(study: EmbeddingStudy) -> Report:
    return clusters(study.embeddings(), "Figure 6.3: seven clusters of entity words")


if __name__ == "__main__":
    main(build)

"""The models. Importing this package starts TensorFlow."""

import keras_ner.layers  # noqa: F401  (first, because it imports Keras without its start-up notices)

"""The models. Importing this package starts TensorFlow."""

import keras_ner.layers  # noqa: F401  (first, because it imports Keras without its start-up notices)
from keras_ner.taggers.bilstm import BiLSTMTagger
from keras_ner.taggers.fine_tuner import FineTuner
from keras_ner.taggers.piece_tagger import PieceTagger

TAGGERS: dict[str, type[PieceTagger]] = {"bert": FineTuner, "bilstm": BiLSTMTagger}  # as in `settings.MODELS`

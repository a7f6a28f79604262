"""The peak resident memory of fine-tuning as the thesis does, in batches of 16 windows of 512 pieces, in float32.

It covers the updates, a checkpoint and saving the model. Multilingual BERT stands in for BERTimbau,
which is smaller, and two updates stand in for fifty epochs.
"""

import resource
import tempfile
from typing import Any

from measuring import keep, peak_gigabytes

import keras_ner
from keras_ner.settings import BERT_ML

WINDOWS = 17  # a whole batch, and one more update

if __name__ == "__main__":
    examples = [(f"Ana chegou em {year}.", {"entities": [(0, 3, "PES")]}) for year in range(WINDOWS)]  # padded to 512
    settings: dict[str, Any] = {"encoder": BERT_ML, "epochs": 1, "validation_share": 0, "mixed_precision": False}
    with tempfile.TemporaryDirectory() as folder:
        keras_ner.train(examples, out=folder, preset="silva", **settings)
    keep(__file__, {"peak GB": peak_gigabytes(resource.getrusage(resource.RUSAGE_SELF))})

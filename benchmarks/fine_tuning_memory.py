"""The peak resident memory of the thesis's fine-tuning: batches of 16 windows of 512 pieces, in float32.

Multilingual BERT stands in for BERTimbau, which is smaller. Two batches stand in for fifty epochs.
"""

import resource
import sys

import numpy as np
from timing import keep

from keras_ner.encoding.source import resolve_encoder
from keras_ner.layers.checkpoint import load_weights, read_architecture
from keras_ner.settings import BERT_ML, FineTuneConfig
from keras_ner.taggers.fine_tuner import build_model, compile_model, train_step

if __name__ == "__main__":
    config, folder = FineTuneConfig(encoder=BERT_ML), resolve_encoder(BERT_ML).fetch()
    model, loss = build_model(config, read_architecture(folder), 25, None)
    compile_model(model, loss, config, steps=1000)
    load_weights(model.get_layer("encoder"), folder)
    ids = np.random.default_rng(0).integers(1000, 30_000, (config.batch_size, config.window), np.int32)
    for _ in range(2):
        train_step(model, [ids, ids >= 0], ids % 25, config.accumulation)
    unit = 1 if sys.platform == "darwin" else 1024
    keep(__file__, {"peak GB": round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9, 2)})

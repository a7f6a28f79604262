"""Writes `values.json`: what the libraries of the thesis's day compute. They cannot run beside Keras 3.

On Python 3.10 or 3.11, in an environment of its own:

    pip install tensorflow-cpu==2.15.1 tensorflow-addons==0.23.0 transformers==4.40.2 "numpy<2"
    python tests/golden/make.py
"""

import json
import tempfile
from pathlib import Path

import inputs
import numpy as np
import tensorflow as tf
import tensorflow_addons as tfa
import transformers


def logits(ids, *source, **options):
    model = transformers.TFBertForTokenClassification.from_pretrained(*source, num_labels=inputs.CLASSES, **options)
    model.classifier.set_weights(inputs.head(model.config.hidden_size))
    ids = np.array(ids, np.int32)
    return {"ids": ids, "logits": model(ids, attention_mask=(ids != 0).astype(np.int32)).logits}


def bert():
    name, revision = inputs.BERT_ML.values()
    ids = transformers.BertTokenizerFast.from_pretrained(name, revision=revision)(inputs.SENTENCES, padding=True)
    with tempfile.TemporaryDirectory() as folder:
        inputs.write_small_bert(Path(folder))
        small = logits(inputs.SMALL_IDS, folder)
    return {"small": small, "multilingual": logits(ids["input_ids"], name, revision=revision)}


def crf():
    emissions, transitions, tags = map(tf.constant, inputs.crf())
    with tf.GradientTape() as tape:
        tape.watch([emissions, transitions])
        likelihood, _ = tfa.text.crf_log_likelihood(emissions, tags, inputs.LENGTHS, transitions)
    d_emissions, d_transitions = map(tf.convert_to_tensor, tape.gradient(likelihood, [emissions, transitions]))
    paths, _ = tfa.text.crf_decode(emissions, transitions, tf.constant(inputs.LENGTHS))
    paths = [path[:length] for path, length in zip(paths, inputs.LENGTHS, strict=True)]
    return {"likelihood": likelihood, "d_emissions": d_emissions, "d_transitions": d_transitions, "paths": paths}


def schedule(peak):
    warm_up, total = inputs.ADAMW["warm_up"], inputs.ADAMW["total"]
    return transformers.WarmUp(peak, tf.keras.optimizers.schedules.PolynomialDecay(peak, total - warm_up, 0.0), warm_up)


def adamw():
    """The weights after each step. Addons does not multiply the decay by the rate, so it is given their product."""
    settings, names = inputs.ADAMW, list(inputs.ADAMW_SHAPES)
    weights = [tf.Variable(value, name=name) for name, value in zip(names, inputs.adamw_values("start"), strict=True)]
    peaks = [settings["peak"] * (settings["head_factor"] if name.startswith("head") else 1) for name in names]
    optimizers = [
        tfa.optimizers.AdamW(
            schedule(peak * settings["decay"]),
            schedule(peak),
            epsilon=1e-8,
            exclude_from_weight_decay=["bias", "gamma"],
        )
        for peak in peaks
    ]
    after = []
    for step in range(settings["total"]):
        gradients, _ = tf.clip_by_global_norm(inputs.adamw_values(step), settings["clip_norm"])
        for optimizer, gradient, weight in zip(optimizers, gradients, weights, strict=True):
            optimizer.apply_gradients([(gradient, weight)])
        after.append(np.concatenate([weight.numpy().ravel() for weight in weights]))
    return after


if __name__ == "__main__":
    versions = {module.__name__: module.__version__ for module in (tf, tfa, transformers)}
    values = {"versions": versions, "bert": bert(), "crf": crf(), "adamw": adamw()}
    text = json.dumps(values, default=lambda array: np.asarray(array).tolist())
    Path(__file__).with_name("values.json").write_text(text + "\n")

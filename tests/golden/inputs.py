"""The seeded inputs that `make.py` gives the reference stack, and the tests give us. NumPy alone."""

import json
import zlib

import numpy as np
from safetensors.numpy import save_file

BERT_ML = {"name": "google-bert/bert-base-multilingual-cased", "revision": "3f076fdb1ab68d5b2880cb87a0886f315b8146f8"}
CLASSES = 5
SMALL_IDS = [[2, 5, 6, 7, 8, 9, 3], [2, 6, 3, 0, 0, 0, 0]]
SENTENCES = ["Zulmira Taveira chegou a Brejolândia em 1998.", "Olá"]

LENGTHS, TAGS = [6, 3, 1], 4

ADAMW = {"peak": 0.01, "warm_up": 3, "total": 10, "decay": 0.1, "head_factor": 20.0, "clip_norm": 4.0}
ADAMW_SHAPES = {"encoder/kernel": (3, 2), "encoder/bias": (2,), "encoder/gamma": (2,), "head/kernel": (2, 2)}


def drawn(name, *shape, scale=1.0):
    """The old generator, whose stream NumPy keeps the same in every release."""
    return (scale * np.random.RandomState(zlib.crc32(name.encode())).randn(*shape)).astype(np.float32)


def head(width):
    return [drawn("head kernel", width, CLASSES, scale=0.1), drawn("head bias", CLASSES)]


def write_small_bert(folder):
    width, inner = 8, 12
    sizes = {"hidden_size": width, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": inner}
    config = {"model_type": "bert", "vocab_size": 10, "max_position_embeddings": 512, **sizes}
    (folder / "config.json").write_text(json.dumps(config))
    tables = {"word": 10, "position": 512, "token_type": 2}
    shapes = {f"embeddings.{name}_embeddings.weight": (rows, width) for name, rows in tables.items()}
    layers = {"embeddings.LayerNorm": (width,)}
    for block in ("encoder.layer.0", "encoder.layer.1"):
        for dense in ("self.query", "self.key", "self.value", "output.dense"):
            layers[f"{block}.attention.{dense}"] = (width, width)
        layers |= {f"{block}.intermediate.dense": (inner, width), f"{block}.output.dense": (width, inner)}
        layers |= {f"{block}.attention.output.LayerNorm": (width,), f"{block}.output.LayerNorm": (width,)}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    weights = {f"bert.{name}": drawn(name, *shape, scale=0.5) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})


def crf():
    """Emissions, transitions and tags."""
    shape = (len(LENGTHS), max(LENGTHS))
    tags = drawn("tags", *shape, TAGS).argmax(axis=-1).astype(np.int32)
    return drawn("emissions", *shape, TAGS), drawn("transitions", TAGS, TAGS), tags


def adamw_values(step):
    """The starting weights for the step "start", and otherwise that step's gradients."""
    return [drawn(f"{name} {step}", *shape) for name, shape in ADAMW_SHAPES.items()]

"""A Hugging Face folder's config and weights, loaded into an encoder and written from one."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import save

from keras_ner.encoders.families import TORCH_FAMILIES, choose_backend, read_config
from keras_ner.encoders.files import read_tensors
from keras_ner.errors import KerasNerError
from keras_ner.layers.backend import as_weights
from keras_ner.layers.bert_encoder import Architecture, BertEncoder
from keras_ner.layers.transformers_encoder import TransformersEncoder

Encoder = BertEncoder | TransformersEncoder

# The layers of a block, with the names that transformers gives them in BERT and in DistilBERT.
_BLOCK_LAYERS = {
    "query": ("attention.self.query", "attention.q_lin"),
    "key": ("attention.self.key", "attention.k_lin"),
    "value": ("attention.self.value", "attention.v_lin"),
    "attention_output": ("attention.output.dense", "attention.out_lin"),
    "attention_norm": ("attention.output.LayerNorm", "sa_layer_norm"),
    "inner": ("intermediate.dense", "ffn.lin1"),
    "outer": ("output.dense", "ffn.lin2"),
    "outer_norm": ("output.LayerNorm", "output_layer_norm"),
}


def load_encoder(folder: Path, architecture: Architecture | None = None, **kwargs: Any) -> Encoder:
    """The encoder in a folder, with its weights.

    Args:
        folder: In Hugging Face's layout.
        architecture: By default, the one that the folder's `config.json` describes.
        **kwargs: Those of any Keras layer, such as `name` and `trainable`.
    """
    architecture = architecture or read_architecture(folder)
    encoder: Encoder
    if architecture.transformers_config:
        encoder = TransformersEncoder(architecture, **kwargs)
    else:
        encoder = BertEncoder(architecture, **kwargs)
        encoder.skip_random_weights()
        encoder.build()
    load_weights(encoder, folder)
    return encoder


def read_architecture(folder: Path, *, format_1: bool = False) -> Architecture:
    """The network that a folder's `config.json` describes. The arguments are those of `families.read_config`."""
    config = read_config(folder, format_1=format_1)
    family = config.model_type
    if config.hidden_size % config.num_attention_heads:
        raise KerasNerError(f"{folder}: config.json gives a width that its attention heads do not divide.")

    shared = {
        "family": family,
        "vocabulary_size": config.vocab_size,
        "width": config.hidden_size,
        "depth": config.num_hidden_layers,
        "heads": config.num_attention_heads,
        "positions": config.max_position_embeddings,
    }
    if family == "distilbert":
        return Architecture(
            **shared,
            inner_width=config.hidden_dim,
            segments=0,
            dropout=config.dropout,
            attention_dropout=config.attention_dropout,
        )
    first_position = 0
    if family in ("roberta", "xlm-roberta", "camembert", "mpnet"):
        first_position = (config.pad_token_id or 0) + 1
    if family in TORCH_FAMILIES:
        choose_backend(folder)
        return Architecture(
            **shared,
            inner_width=config.intermediate_size,
            first_position=first_position,
            dropout=0.0,  # before the head, transformers applies its own
            transformers_config=config.to_json_string(),
        )
    return Architecture(
        **shared,
        inner_width=config.intermediate_size,
        first_position=first_position,
        segments=config.type_vocab_size,
        epsilon=config.layer_norm_eps,
        dropout=config.hidden_dropout_prob,
        attention_dropout=config.attention_probs_dropout_prob,
    )


def load_weights(encoder: Encoder, folder: Path) -> dict[str, np.ndarray]:
    """Give a built `encoder` the weights in `folder`. All must be there. Returns the others, such as a head's."""
    unfilled = {_usual_name(name): variable for name, variable in _variables_by_name(encoder).items()}
    others = {}
    for stored_name, values in read_tensors(folder):
        name = _usual_name(stored_name)
        variable = unfilled.pop(name, None)
        if variable is None:
            others[name] = values
            continue
        if variable.name == "kernel":
            values = values.T  # PyTorch keeps a dense layer's kernel as (outputs, inputs)
        if values.shape != tuple(variable.shape):
            raise KerasNerError(f"{folder}: the shape of {stored_name} does not fit config.json.")
        variable.assign(as_weights(values))

    missing = list(unfilled)
    if "classifier.weight" not in others:  # ModernBERT's layers between the encoder and a new head may be new too
        missing = [name for name in missing if not name.startswith("head.")]
    if missing:
        raise KerasNerError(f"{folder} lacks {len(missing)} of the encoder's weights, such as {missing[0]}.")
    return others


def save_weights(encoder: Encoder, folder: Path, head: Any = None) -> None:
    """Write `model.safetensors` in `folder`, so that transformers can load it too.

    Args:
        encoder: Gives the weights.
        folder: Exists already.
        head: A dense layer. With it, the file is that of a token classifier.
    """
    variables = _variables_by_name(encoder)
    if head is not None:
        if isinstance(encoder, BertEncoder):
            prefix = encoder.architecture.family.removeprefix("xlm-")
            variables = {f"{prefix}.{name}": variable for name, variable in variables.items()}
        variables |= {"classifier.weight": head.kernel, "classifier.bias": head.bias}
    tensors = {}
    for name, variable in variables.items():
        values = variable.numpy()
        if variable.name == "kernel":
            values = values.T
        tensors[name] = np.ascontiguousarray(values)
    (folder / "model.safetensors").write_bytes(save(tensors, {"format": "pt"}))


def _variables_by_name(encoder: Encoder) -> dict[str, Any]:
    """Each variable under the name that transformers gives it."""
    if isinstance(encoder, TransformersEncoder):
        return encoder.weights_by_name()
    layers = {
        "embeddings.word_embeddings": encoder.pieces,
        "embeddings.position_embeddings": encoder.positions,
        "embeddings.LayerNorm": encoder.norm,
    }
    if encoder.architecture.segments:
        layers["embeddings.token_type_embeddings"] = encoder.segments
    for index, block in enumerate(encoder.blocks):
        for attribute, (bert_name, distilbert_name) in _BLOCK_LAYERS.items():
            if encoder.architecture.family == "distilbert":
                name = f"transformer.layer.{index}.{distilbert_name}"
            else:
                name = f"encoder.layer.{index}.{bert_name}"
            layers[name] = getattr(block, attribute)

    variables = {}
    for name, layer in layers.items():
        for kind, variable in zip(("weight", "bias"), layer.weights, strict=False):  # an embedding has no bias
            variables[f"{name}.{kind}"] = variable
    return variables


def _usual_name(name: str) -> str:
    """A model with a head prefixes its encoder's names. Older files call a layer norm's weights gamma and beta."""
    name = re.sub(r"^(albert|bert|deberta|distilbert|electra|model|mpnet|roberta)\.", "", name)
    name = re.sub(r"\.gamma$", ".weight", name)
    return re.sub(r"\.beta$", ".bias", name)

"""One step of fine-tuning (forward, backward, clipping and AdamW) beside transformers on PyTorch."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from measuring import keep, median_seconds
from transformers import AutoModelForTokenClassification

from keras_ner.encoders.weights import load_weights, read_architecture
from keras_ner.encoding.source import resolve_encoder
from keras_ner.layers.backend import configure, dtype_policy, fastest_policy, has_gpu
from keras_ner.models.fine_tuner import build_model, compile_model
from keras_ner.settings import BERT_ML, SHORT_RECIPE, FineTuneConfig

CLASSES = 21
DEVICE = "cuda" if has_gpu() else "cpu"
# A quarter of the thesis's batch, as a step of its own.
THESIS_PART = replace(FineTuneConfig(encoder=BERT_ML), batch_size=4, accumulation=1)


def keras_step(config: FineTuneConfig, policy: str, ids: np.ndarray, tags: np.ndarray) -> Callable[[], object]:
    folder = resolve_encoder(config.encoder).fetch()
    with dtype_policy(policy):
        model = build_model(config, read_architecture(folder), CLASSES)
        compile_model(model, config, updates=1000)
    load_weights(model.get_layer("encoder"), folder)
    return lambda: model.train_on_batch([ids, ids >= 0], tags)


def pytorch_step(config: FineTuneConfig, policy: str, ids: np.ndarray, tags: np.ndarray) -> Callable[[], object]:
    model = AutoModelForTokenClassification.from_pretrained(resolve_encoder(config.encoder).fetch(), num_labels=CLASSES)
    model.to(DEVICE).train().get_input_embeddings().requires_grad_(not config.freeze_embeddings)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, config.learning_rate, weight_decay=config.weight_decay, fused=True)
    half = torch.float16 if policy == "mixed_float16" else torch.bfloat16

    def step() -> float:
        inputs, labels = torch.from_numpy(ids).to(DEVICE).long(), torch.from_numpy(tags).to(DEVICE).long()
        optimizer.zero_grad()
        with torch.autocast(DEVICE, half, enabled=policy != "float32"):
            loss = model(inputs, attention_mask=torch.ones_like(inputs), labels=labels).loss
        loss.backward()
        if config.clip_norm:
            torch.nn.utils.clip_grad_norm_(weights, config.clip_norm)
        optimizer.step()
        return loss.item()  # waits for a GPU

    return step


def measure(config: FineTuneConfig, policy: str, rounds: int) -> dict[str, float]:
    random, shape = np.random.default_rng(0), (config.batch_size, config.window)
    batch = random.integers(1000, 29_000, shape, np.int32), random.integers(0, CLASSES, shape, np.int32)
    candidates = {"keras_ner": keras_step(config, policy, *batch), "PyTorch": pytorch_step(config, policy, *batch)}
    seconds = median_seconds(candidates, rounds=rounds)
    return seconds | {"speed-up": round(seconds["PyTorch"] / seconds["keras_ner"], 2)}


if __name__ == "__main__":
    configure()
    policies = dict.fromkeys((fastest_policy(), "float32"))
    figures = {f"best recipe, {policy}": measure(SHORT_RECIPE, policy, 7) for policy in policies}
    keep(__file__, figures | {f"thesis, {fastest_policy()}": measure(THESIS_PART, fastest_policy(), 3)})

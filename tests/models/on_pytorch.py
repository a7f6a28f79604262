"""Tests on Keras's PyTorch backend, which `test_other_backends.py` starts.

Nothing may import Keras before `deberta`.
"""

import io
import json
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file
from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM, AutoModelForTokenClassification, AutoTokenizer

import keras_ner
from keras_ner.cache import CacheEntry
from keras_ner.corpus.document import Document
from keras_ner.corpus.tokens import tokenize
from keras_ner.encoders.families import TORCH_FAMILIES
from keras_ner.encoders.tiny import tiny_encoder_folder
from keras_ner.encoding.source import resolve_encoder
from keras_ner.errors import KerasNerError
from keras_ner.models import prepare
from keras_ner.models.inputs import windows_of
from keras_ner.settings import SHORT_RECIPE, TINY_ENCODER, BiLSTMConfig, WordBiLSTMConfig

TEXTS = ["A tia Zulmira (Faro), d'Ávila, pagou R$ 1,50.", "Rui"]
QUICK = {"window": 48, "learning_rate": 2e-3, "head_rate": 0.05, "mixed_precision": False}
MIXED = QUICK | {"mixed_precision": True}
TAGS = {0: "O", 1: "B-PER", 2: "I-PER"}


def write_model(folder, family, kind=AutoModelForMaskedLM, spread=0.2):
    """A tiny random model with the tiny encoder's tokenizer."""
    shutil.copytree(tiny_encoder_folder(), folder)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokenizer.save_pretrained(folder)
    settings = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 12}
    settings |= {"vocab_size": 400, "id2label": TAGS, "pad_token_id": 0}
    settings |= {
        "albert": {"embedding_size": 8},
        "electra": {"embedding_size": 8},
        "deberta": {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "position_biased_input": False},
        "deberta-v2": {  # as in the large Albertinas
            "relative_attention": True,
            "pos_att_type": "p2c|c2p",
            "position_buckets": 8,
            "position_biased_input": False,
            "share_att_key": True,
            "norm_rel_ebd": "layer_norm",
            "conv_kernel_size": 3,
            "conv_act": "gelu",
        },
        "modernbert": {
            "local_attention": 8,
            "bos_token_id": 2,
            "cls_token_id": 2,
            "eos_token_id": 3,
            "sep_token_id": 3,
        },
    }.get(family, {})
    torch.manual_seed(0)
    model = kind.from_config(AutoConfig.for_model(family, **settings))
    for weights in model.parameters():  # the usual start leaves biases and layer norms all alike
        weights.data += spread * torch.randn_like(weights)
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module", autouse=True)
def deberta(tmp_path_factory):
    """A comparison of BERT with DeBERTa chooses the backend."""
    folder = write_model(tmp_path_factory.mktemp("encoders") / "deberta", "deberta-v2", spread=0.05)
    prepare(replace(SHORT_RECIPE, encoder=TINY_ENCODER), replace(SHORT_RECIPE, encoder=str(folder)))
    return folder


def test_the_backend_is_chosen_without_the_user_and_workers_inherit_it():
    import keras

    assert keras.backend.backend() == os.environ["KERAS_BACKEND"] == "torch"


def assert_same_logits(tagger, folder):
    """Ours come from one padded batch, and transformers's from each text alone."""
    model = AutoModelForTokenClassification.from_pretrained(folder)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    windowed = tagger._trained.reader.read([Document("1", text, tokenize(text)) for text in TEXTS])
    for text, here in zip(TEXTS, tagger._trained.logits(windows_of(windowed)), strict=True):
        with torch.no_grad():
            (there,) = model(tokenizer(text, return_tensors="pt").input_ids).logits.numpy()
        np.testing.assert_allclose(here[: len(there)], there, atol=1e-4, rtol=0)


@pytest.mark.parametrize("family", TORCH_FAMILIES)
def test_a_published_classifier_gives_the_logits_of_transformers(tmp_path, family):
    folder = write_model(tmp_path / "model", family, AutoModelForTokenClassification)
    assert_same_logits(keras_ner.load(folder), folder)


@pytest.mark.parametrize("family", TORCH_FAMILIES)
def test_each_family_trains_in_16_bits_and_saves_loads_and_exports(documents, tmp_path, monkeypatch, family):
    from keras_ner.layers import backend

    monkeypatch.setattr(backend, "fastest_policy", lambda: "mixed_bfloat16")
    encoder = write_model(tmp_path / "encoder", family, AutoModel, spread=0.05)
    tagger = keras_ner.train(documents, encoder=encoder, out=tmp_path / "model", epochs=3, **MIXED)
    assert tagger.history[-1]["loss"] < tagger.history[0]["loss"]
    keras_ner.export(tmp_path / "model", out=tmp_path / "export")
    assert_same_logits(tagger, tmp_path / "export")
    assert keras_ner.load(tmp_path / "export").predict(TEXTS) == tagger.predict(TEXTS)


def test_debertas_sentencepiece_file_is_tokenizer_enough(documents, tmp_path):
    import sentencepiece

    encoder = write_model(tmp_path / "encoder", "deberta-v2")
    (encoder / "vocab.txt").unlink()
    (encoder / "tokenizer.json").unlink()
    (encoder / "tokenizer_config.json").write_text('{"do_lower_case": false, "vocab_type": "spm"}')
    texts = [document.text for document in keras_ner.read("sample")]
    special = {"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3}
    special |= {"pad_piece": "[PAD]", "bos_piece": "[CLS]", "eos_piece": "[SEP]", "unk_piece": "[UNK]"}
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_writer=model, vocab_size=300, **special
    )
    (encoder / "spm.model").write_bytes(model.getvalue())
    tagger = keras_ner.train(documents, encoder=encoder, out=tmp_path / "model", epochs=1, **QUICK)
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue()).encode("Maria chegou")
    assert tagger._trained.reader.tokenizer.split(["Maria", "chegou"]).ids == (1, *pieces, 2)
    keras_ner.export(tmp_path / "model", out=tmp_path / "export")
    assert_same_logits(tagger, tmp_path / "export")


def test_a_published_modernbert_without_the_layers_before_its_classifier_is_refused(tmp_path):
    folder = write_model(tmp_path / "model", "modernbert", AutoModelForTokenClassification)
    weights = load_file(folder / "model.safetensors")
    del weights["head.dense.weight"]
    save_file(weights, folder / "model.safetensors")
    with pytest.raises(KerasNerError, match=r"head\.dense\.weight"):
        keras_ner.load(folder)


def test_a_config_cannot_choose_the_code_for_attention(tmp_path):
    from keras_ner.encoders.families import read_config

    stated = {"model_type": "modernbert", "attn_implementation": "a/b", "_attn_implementation_internal": "a/b"}
    (tmp_path / "config.json").write_text(json.dumps(stated))
    assert read_config(tmp_path)._attn_implementation is None


def test_frozen_vectors_are_the_hidden_states_of_transformers(tmp_path):
    folder = write_model(tmp_path / "model", "modernbert")
    ids = torch.tensor([[2, 9, 8, 7, 3]])
    expected = AutoModel.from_pretrained(folder)(ids, output_hidden_states=True).hidden_states
    torch.testing.assert_close(resolve_encoder(str(folder)).load()(ids), list(expected))


@pytest.mark.parametrize("torch_family", [False, True])
def test_two_steps_are_those_of_pytorchs_adamw_with_its_usual_groups(deberta, torch_family):
    from keras_ner.encoders.weights import read_architecture
    from keras_ner.models.fine_tuner import build_model, compile_model

    config = replace(SHORT_RECIPE, warm_up=0, learning_rate=0.01, head_rate=0.2, weight_decay=0.5)
    model = build_model(config, read_architecture(deberta if torch_family else tiny_encoder_folder()), 3)
    compile_model(model, config, updates=4)
    encoder = model.get_layer("encoder")
    names = {id(weight): weight.path for weight in model.weights}
    if torch_family:
        names |= {id(weight): f"encoder/{name}" for name, weight in encoder.weights_by_name().items()}
    groups = []
    for weight in model.trainable_weights:
        weight.assign(torch.randn(tuple(weight.shape)))
        name = names[id(weight)].lower()
        rate = 0.01 if name.startswith("encoder/") else 0.2
        decay = 0 if "norm" in name or "bias" in name else 0.5
        groups.append({"params": [weight.value.detach().clone()], "lr": rate, "weight_decay": decay})
    copies = [group["params"][0] for group in groups]
    reference = torch.optim.AdamW(groups, eps=1e-8)
    schedule = torch.optim.lr_scheduler.LambdaLR(reference, lambda step: 1 - step / 4)
    for _ in range(2):
        for copy in copies:
            copy.grad = 1 + torch.rand_like(copy)
        with torch.no_grad():
            model.optimizer.apply([copy.grad.clone() for copy in copies], model.trainable_weights)
        torch.nn.utils.clip_grad_norm_(copies, 1.0)
        reference.step()
        schedule.step()
    assert not [weight for weight in model.trainable_weights if "word_embeddings" in names[id(weight)]]
    torch.testing.assert_close([weight.value for weight in model.trainable_weights], copies, atol=1e-4, rtol=0)


def small_config(model, deberta):
    shared = {"window": 24, "stride": 16, "epochs": 3, "batch_size": 8, "keep_best": True, "validation_share": 0.1}
    tuner = replace(SHORT_RECIPE, mixed_precision=False, head_rate=0.05, accumulation=2, **shared)
    return {
        "bert": replace(tuner, encoder=TINY_ENCODER, crf=True, features=("orthographic",)),
        "deberta": replace(tuner, encoder=str(deberta)),
        "bilstm": BiLSTMConfig(encoder=str(deberta), units=4, input_dropout=0.1, **shared),
        "word-bilstm": WordBiLSTMConfig(units=4, **shared),
    }[model]


@pytest.mark.parametrize("model", ["bert", "deberta", "bilstm", "word-bilstm"])
def test_training_stopped_and_resumed_ends_with_the_same_weights(documents, extractor, same_weights, deberta, model):
    import keras

    from keras_ner.models import train_model

    def stop_in_the_second_epoch(batch, logs):
        if checkpoint.find() and batch:
            raise KeyboardInterrupt

    config = small_config(model, deberta)
    keywords = {} if model == "word-bilstm" else {"extractor": extractor(config)}
    checkpoint = CacheEntry("checkpoints", model, ".npz")
    stop = keras.callbacks.LambdaCallback(on_train_batch_end=stop_in_the_second_epoch)
    with pytest.raises(KeyboardInterrupt):
        train_model(config, documents, checkpoint=checkpoint, callbacks=[stop], **keywords)
    resumed = train_model(config, documents, checkpoint=checkpoint, **keywords)
    assert same_weights(resumed, train_model(config, documents, **keywords))


@pytest.mark.parametrize("model", ["bert", "bilstm", "word-bilstm"])
def test_each_model_learns_and_predicts_the_same_after_saving(documents, deberta, tmp_path, model):
    settings = {
        "bert": {"encoder": TINY_ENCODER, "crf": True, **QUICK},
        "bilstm": {"encoder": deberta, "window": 24, "units": 8, "learning_rate": 0.05, "batch_size": 8},
        "word-bilstm": {"window": 8, "units": 8, "learning_rate": 0.05},
    }[model]
    tagger = keras_ner.train(documents, model=model, out=tmp_path, epochs=10, **settings)
    before, after = tagger.predict(documents), keras_ner.load(tmp_path).predict(documents)
    assert keras_ner.evaluate(documents, before).f1 > 0.9
    assert [each.confidence for each in after] == [each.confidence for each in before]


def test_the_best_epoch_comes_back(documents, deberta):
    import keras

    def spoil_the_last_epoch(epoch, logs):
        if epoch == 2:
            head = callback.model.get_layer("head")
            head.kernel.assign(head.kernel * -9)

    callback = keras.callbacks.LambdaCallback(on_epoch_begin=spoil_the_last_epoch)
    tagger = keras_ner.train(documents, dev=documents[:4], encoder=deberta, epochs=3, callbacks=[callback], **QUICK)
    assert tagger.scores["f1"] > tagger.history[-1]["validation_f1"]


def test_after_float16_it_predicts_in_float32_and_saves_as_any_keras_model(documents, deberta, tmp_path, monkeypatch):
    import keras

    from keras_ner.layers import backend

    monkeypatch.setattr(backend, "fastest_policy", lambda: "mixed_float16")
    tagger = keras_ner.train(documents, encoder=deberta, epochs=3, **MIXED)
    assert tagger.history[-1]["loss"] < tagger.history[0]["loss"]
    keras_ner.export(tagger, out=tmp_path / "export")
    assert_same_logits(tagger, tmp_path / "export")
    tagger.model.save(tmp_path / "model.keras")
    inputs = [np.array([[2, 9, 8, 3]]), np.ones((1, 4), bool)]
    torch.testing.assert_close(keras.saving.load_model(tmp_path / "model.keras")(inputs), tagger.model(inputs))


@pytest.mark.parametrize("model", ["model", "bert", "word-bilstm"])
def test_a_model_that_was_saved_on_tensorflow_predicts_what_it_did(fixtures, model):
    expected = keras_ner.read(fixtures / f"{model}-format-1-predictions.jsonl")
    predicted = keras_ner.load(fixtures / f"{model}-format-1").predict([document.text for document in expected])
    assert [document.entities for document in predicted] == [document.entities for document in expected]

from dataclasses import replace

import keras_ner.layers  # noqa: F401  # isort: skip
from types import SimpleNamespace

import keras
import numpy as np
import pytest
from keras.callbacks import LambdaCallback
from scipy.special import softmax

from keras_ner.cache import CacheEntry
from keras_ner.encoders.weights import load_encoder, load_weights, read_architecture
from keras_ner.encoding.source import resolve_encoder
from keras_ner.errors import KerasNerError
from keras_ner.layers import backend
from keras_ner.layers.backend import dtype_policy
from keras_ner.layers.bert_encoder import Architecture
from keras_ner.models import fitting
from keras_ner.models.fine_tuner import build_model, compile_model
from keras_ner.models.inputs import TAG, Window, stacked, windows_of
from keras_ner.models.training import Job
from keras_ner.settings import ALL_FEATURES, BERT_ML, SHORT_RECIPE, TINY_ENCODER, FineTuneConfig

CONFIG = replace(
    SHORT_RECIPE,
    encoder=TINY_ENCODER,
    window=32,
    stride=16,
    features=ALL_FEATURES,
    feature_size=4,
    crf=True,
    learning_rate=1e-3,
    head_rate=0.05,
    epochs=12,
    validation_share=0.1,
)
SMALL = Architecture(vocabulary_size=9, width=8, depth=1, heads=2, inner_width=8, dropout=0, attention_dropout=0)


@pytest.mark.parametrize(
    ("encoder", "tolerance"), [("small", 1e-5), pytest.param("multilingual", 1e-4, marks=pytest.mark.slow)]
)
def test_logits_equal_tf_bert_for_token_classification(golden, fetch, tmp_path, encoder, tolerance):
    golden.inputs.write_small_bert(tmp_path)
    folder = tmp_path if encoder == "small" else fetch(resolve_encoder(BERT_ML))
    architecture = read_architecture(folder)
    model = build_model(FineTuneConfig(), architecture, golden.inputs.CLASSES)
    load_weights(model.get_layer("encoder"), folder)
    model.get_layer("head").set_weights(golden.inputs.head(architecture.width))
    ids = np.array(golden.bert[encoder]["ids"])
    logits = np.array(model([ids, ids != 0]))
    np.testing.assert_allclose(logits, golden.bert[encoder]["logits"], atol=tolerance)

    short = ids[1:, : np.count_nonzero(ids[1])]  # one word, without its padding
    np.testing.assert_allclose(model([short, short != 0])[0], logits[1, : short.shape[1]], atol=tolerance)


def test_a_window_longer_than_the_encoders_positions_is_refused():
    with pytest.raises(KerasNerError, match="512 pieces at most, not 513"):
        build_model(FineTuneConfig(window=513), replace(SMALL, positions=514, first_position=2), 3)


class Overflowing(fitting.BatchesInParts):
    now = False

    def __getitem__(self, index):
        inputs, tags, weights = super().__getitem__(index)
        return inputs, tags, weights * (1e20 if self.now and index == self.parts - 1 else 1)


def after_two_steps(policy="float32", epochs=2, overflow_in=None, **changes):
    """(losses, weights) on a batch of five windows with unequal numbers of counted pieces.

    In the epoch `overflow_in`, the last part gets a weight that overflows its gradient.
    """
    config, random = replace(SHORT_RECIPE, warm_up=0, freeze_embeddings=False, **changes), np.random.default_rng(0)
    tags = np.where(np.arange(7) < np.array([[7], [1], [0], [4], [2]]), random.integers(3, size=(5, 7)), -1)
    tables = np.stack([random.integers(9, size=(5, 7)), np.ones((5, 7)), tags], axis=-1).astype(np.int32)
    reader = SimpleNamespace(inputs=lambda windows: [stacked(windows)[..., 0], np.ones((len(windows), 7), bool)])
    batches = fitting.WindowBatches(lambda epoch: list(map(Window, tables)), reader, 5, Job([]))
    parts = fitting.BatchesInParts(batches, config.accumulation)
    if overflow_in is not None:
        parts = Overflowing(batches, config.accumulation)
    keras.utils.set_random_seed(0)
    with dtype_policy(policy):
        model = build_model(config, SMALL, 3)
        compile_model(model, config, updates=10)
    callbacks = [fitting.WholeBatches(parts)]
    if overflow_in is not None:
        callbacks.append(LambdaCallback(on_epoch_begin=lambda epoch, logs: setattr(parts, "now", epoch == overflow_in)))
        model.optimizer.initial_scale = 64.0
    history = model.fit(fitting.for_fit(parts), epochs=epochs, callbacks=callbacks, shuffle=False, verbose=0).history
    # A key's bias has no true gradient, so Adam would amplify its rounding.
    weights = [weight.numpy().ravel() for weight in model.weights if not weight.path.endswith("key/bias")]
    return history["loss"], np.concatenate(weights)


@pytest.mark.parametrize(("crf", "parts"), [(False, 7), pytest.param(True, 2, marks=pytest.mark.slow)])
def test_an_accumulated_batch_gives_the_whole_batchs_update(crf, parts):
    whole, accumulated = after_two_steps(crf=crf), after_two_steps(crf=crf, accumulation=parts)
    np.testing.assert_allclose(accumulated[0], whole[0], rtol=1e-5)
    np.testing.assert_allclose(accumulated[1], whole[1], atol=5e-6)


def test_the_head_has_its_own_rate_and_biases_and_norms_do_not_decay():
    config = replace(SHORT_RECIPE, warm_up=0, learning_rate=0.01, head_rate=0.2, weight_decay=0.5, crf=True)
    model = build_model(config, SMALL, 3)
    compile_model(model, config, updates=10)
    for weight in model.trainable_weights:
        weight.assign(np.ones(weight.shape))
    model.optimizer.apply([keras.ops.zeros_like(w) for w in model.trainable_weights], model.trainable_weights)
    after = {weight.path: float(weight.numpy().mean()) for weight in model.trainable_weights}
    expected = {"head/kernel": 0.9, "crf/transitions": 0.9, "encoder/block_0/inner/kernel": 0.995}
    expected |= dict.fromkeys(("head/bias", "encoder/norm/gamma", "encoder/block_0/outer_norm/beta"), 1)
    assert {path: after[path] for path in expected} == pytest.approx(expected)


@pytest.mark.slow
def test_float16_with_its_loss_scaling_follows_float32():
    exact, mixed = after_two_steps()[0], after_two_steps("mixed_float16", accumulation=2)[0]
    assert mixed[0] - mixed[1] == pytest.approx(exact[0] - exact[1], rel=0.1)


@pytest.mark.slow
def test_a_batch_with_a_part_that_overflows_makes_no_update_and_leaves_nothing_to_the_next():
    settings = {"policy": "mixed_float16", "accumulation": 2}
    losses, weights = after_two_steps(epochs=3, overflow_in=0, **settings)
    expected_losses, expected_weights = after_two_steps(epochs=2, overflow_in=-1, **settings)
    np.testing.assert_allclose(losses[1:], expected_losses, rtol=1e-3)
    assert np.abs(weights - expected_weights).mean() < 1e-6


@pytest.fixture(scope="module")
def trained(fit, shallow_encoder):
    """In mixed precision, whether or not this processor has it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(backend, "fastest_policy", lambda: "mixed_bfloat16")
        return fit(replace(CONFIG, encoder=shallow_encoder), seed=1)


def test_it_learns_a_pattern_and_finds_it_in_new_text(trained, documents, tagged):
    new = replace(tagged("a tia Rita/B-PES mora na Rua/B-LOC Nova/I-LOC ."), pos=documents[0].pos)
    assert trained.predict([replace(new, entities=())])[0].entities == new.entities
    assert trained.history[-1]["validation_f1"] == 1
    assert trained.history[-1]["loss"] < trained.history[0]["loss"] / 5


def test_after_mixed_precision_it_validates_and_predicts_as_a_float32_model_with_its_weights(trained, documents):
    features = trained.reader.features
    architecture = trained.model.get_layer("encoder").architecture
    plain = build_model(CONFIG, architecture, len(trained.reader.tags), features.vocabulary_sizes, features.lists)
    plain.set_weights(trained.model.get_weights())
    windows = windows_of(trained.reader.read(Job(documents, seed=1).split(CONFIG.validation_share)[1]))
    logits = replace(trained, model=plain).logits(windows)
    loss = float(np.mean(plain.get_layer("crf").loss(stacked(windows)[..., TAG], logits)))
    assert trained.policy == "mixed_bfloat16"
    np.testing.assert_allclose(trained.logits(windows), logits, atol=1e-5)
    assert trained.history[-1]["validation_loss"] == pytest.approx(loss, abs=1e-6)


def test_the_encoder_the_features_and_the_crf_learn_together_and_frozen_embeddings_do_not(trained):
    model, pretrained = trained.model, load_encoder(resolve_encoder(TINY_ENCODER).fetch())
    encoder = model.get_layer("encoder")
    assert np.array_equal(encoder.pieces.embeddings, pretrained.pieces.embeddings)
    assert not np.array_equal(encoder.blocks[0].query.kernel, pretrained.blocks[0].query.kernel)
    assert np.any(model.get_layer("crf").transitions.numpy())
    features = [weight.numpy() for weight in model.weights if "feature_embedding" in weight.path]
    assert [np.abs(table).max() > 0.5 for table in features] == [True] * 3  # they start within 0.5


def test_one_word_and_no_word_get_the_same_tags_alone_and_in_a_batch(trained, documents, tagged):
    word, empty = replace(tagged("Ana"), pos=("NPROP",)), replace(tagged(""), pos=())
    alone = [trained.predict([document])[0] for document in (word, empty, documents[0])]
    assert [document.entities for document in trained.predict([word, empty, documents[0]])] == [
        document.entities for document in alone
    ]
    scores = [document.confidence for document in trained.predict([word, empty, documents[0]])]
    assert scores == pytest.approx([document.confidence for document in alone], abs=2e-4)


@pytest.mark.parametrize(("legal_tags", "entities"), [(False, [(0, 3, "PES")]), (True, [])])
def test_without_a_crf_an_illegal_tag_is_ruled_out_only_if_asked(trained, tagged, monkeypatch, legal_tags, entities):
    tagger, scores = trained, [1, 0, 0, 0, 2]  # O, B-LOC, I-LOC, B-PES, I-PES
    monkeypatch.setattr(tagger, "config", replace(CONFIG, crf=False, legal_tags=legal_tags))
    monkeypatch.setattr(tagger, "scored", lambda windows: [(0, np.tile(np.float32(scores), (32, 1)))])
    (document,) = tagger.predict([replace(tagged("Ana"), pos=("NPROP",))])
    assert list(map(tuple, document.entities)) == entities
    expected = softmax([1, 0, 0])[0] if legal_tags else softmax(scores)[4]
    assert document.confidence == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
def test_training_stopped_and_resumed_ends_with_the_same_weights(fit, same_weights, shallow_encoder):
    def stop_in_the_second_epoch(batch, logs):
        if checkpoint.find() and batch:
            raise KeyboardInterrupt

    config = replace(SHORT_RECIPE, encoder=shallow_encoder, window=16, stride=8, epochs=2, accumulation=2)
    checkpoint = CacheEntry("checkpoints", "fine-tuner", ".npz")
    stop = keras.callbacks.LambdaCallback(on_train_batch_end=stop_in_the_second_epoch)
    with pytest.raises(KeyboardInterrupt):
        fit(config, checkpoint=checkpoint, callbacks=[stop])
    assert same_weights(fit(config, checkpoint=checkpoint), fit(config))

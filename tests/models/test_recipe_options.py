"""The fine-tuner's settings that go beyond the thesis."""

from dataclasses import replace

import keras_ner.layers  # noqa: F401  # isort: skip
import keras
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_ner.corpus.document import Document
from keras_ner.errors import KerasNerError
from keras_ner.layers.bert_encoder import Architecture
from keras_ner.models import fitting
from keras_ner.models.fine_tuner import build_model, compile_model
from keras_ner.models.inputs import ID, REAL, TAG
from keras_ner.models.training import best_epoch
from keras_ner.settings import SHORT_RECIPE, TINY_ENCODER, choose

SMALL = Architecture(vocabulary_size=9, width=8, depth=3, heads=2, inner_width=8)
TINY = replace(
    SHORT_RECIPE, encoder=TINY_ENCODER, window=40, stride=32, mixed_precision=False, head_rate=0.05, epochs=2
)


def test_the_head_starts_with_its_bias_on_o_alone():
    model = build_model(replace(SHORT_RECIPE, outside_bias=6), SMALL, 3)
    assert model.get_layer("head").bias.numpy().tolist() == [6, 0, 0]


def test_rates_fall_from_the_top_block_to_the_embeddings():
    changes = {"warm_up": 0, "learning_rate": 0.08, "head_rate": 0.2, "depth_factor": 0.5, "weight_decay": 0}
    config = replace(SHORT_RECIPE, clip_norm=None, **changes)
    model = build_model(config, SMALL, 3)
    compile_model(model, config, updates=10)
    weights = model.trainable_weights
    before = [weight.numpy() for weight in weights]
    model.optimizer.apply([keras.ops.ones_like(weight) for weight in weights], weights)
    steps = {weight.path: float((old - weight.numpy()).mean()) for weight, old in zip(weights, before, strict=True)}
    # Adam's first step is as long as the rate.
    expected = {"head/bias": 0.2, "encoder/norm/beta": 0.01}
    expected |= {f"encoder/block_{block}/inner/kernel": rate for block, rate in enumerate([0.02, 0.04, 0.08])}
    assert {path: steps[path] for path in expected} == pytest.approx(expected, rel=1e-3)


def test_training_ends_with_the_moving_average_of_the_weights(fit, shallow_encoder):
    biases = []
    watch = keras.callbacks.LambdaCallback(
        on_train_batch_end=lambda batch, logs: biases.append(watch.model.get_layer("head").bias.numpy())
    )
    tagger = fit(replace(TINY, encoder=shallow_encoder, averaging=0.75), callbacks=[watch])
    average = biases[0]
    for bias in biases[1:]:
        average = 0.75 * average + 0.25 * bias
    assert np.abs(average - biases[-1]).max() > 1e-3
    np.testing.assert_allclose(tagger.model.get_layer("head").bias.numpy(), average, atol=1e-6)


def test_an_average_and_the_best_epoch_cannot_both_be_kept():
    with pytest.raises(KerasNerError, match="keep_best = false"):
        choose({"averaging": 0.99})


def test_other_cases_add_windows_with_the_same_tags_in_upper_and_in_lower_case(fit, documents, monkeypatch):
    def stop(windows, reader, *others):
        by_epoch = [[spelled(window, reader) for window in windows(epoch)] for epoch in (0, 1)]
        raise StopIteration(by_epoch)

    def spelled(window, reader):
        rows = window.table[window.table[:, REAL] > 0][1:-1]
        text = " ".join(reader.tokenizer.spell(rows[:, ID].tolist())).replace(" ##", "")
        return text, tuple(reader.tags.decode(rows[rows[:, TAG] >= 0, TAG]))

    monkeypatch.setattr(fitting, "WindowBatches", stop)
    with pytest.raises(StopIteration) as stopped:
        fit(replace(TINY, other_cases=0.5))
    first, second = stopped.value.value
    texts = [text for text, _ in first]
    assert sorted(texts[:20]) == sorted(document.text for document in documents)
    assert [(text.isupper(), text.islower()) for text in texts[20:]] == [(True, False)] * 5 + [(False, True)] * 5
    assert {tags for _, tags in first} == {("O", "O", "B-PES", "O", "O", "B-LOC", "I-LOC", "O")}
    assert first[20:] != second[20:]


@given(st.text(), st.sampled_from([str.upper, str.lower]))
def test_a_change_of_case_moves_no_offset(text, change):
    changed = Document("1", text, ()).in_case(change).text
    assert all(new in (old, change(old)) for old, new in zip(text, changed, strict=True))


@pytest.mark.parametrize(("by", "epoch"), [("f1", 3), ("loss", 2)])
def test_the_best_epoch_can_go_by_the_loss(by, epoch):
    measures = [(0.5, 0.9), (0.6, 0.3), (0.7, 0.4), (0.7, 0.5)]
    assert best_epoch([{"validation_f1": f1, "validation_loss": loss} for f1, loss in measures], by) == epoch

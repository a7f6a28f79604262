"""Silva's second model: BERT and a linear head, trained together (section 5.4).

Keras is imported inside the functions, so that a script can name this model and print its stored runs without
starting TensorFlow.
"""

import gc
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from keras_ner.encoding.windows import Windowing
from keras_ner.errors import KerasNerError
from keras_ner.models.inputs import PADDING_ROW, PieceReader, Window, Windowed, windows_of
from keras_ner.models.model_folder import Manifest, head_weights, load_variables, save_variables
from keras_ner.models.tagger import WindowTagger
from keras_ner.models.training import Job
from keras_ner.settings import FineTuneConfig

if TYPE_CHECKING:
    import keras

    from keras_ner.layers.bert_encoder import Architecture

# BERTimbau on windows of 512 pieces, AdamW at 1e-5 with 100 steps of warm-up, batches of 16, 50 epochs.
THESIS = FineTuneConfig()


def build_model(
    config: FineTuneConfig,
    architecture: "Architecture",
    tags: int,
    vocabulary_sizes: Sequence[int] = (),
    lists: int = 0,
) -> "keras.Model":
    """Silva's Figure 5.1: BERT, dropout, and a score for each tag. The encoder's weights are still to be loaded.

    Args:
        config: says what is frozen, and whether there are features and a CRF.
        architecture: the encoder's sizes.
        tags: how many there are.
        vocabulary_sizes: how many values each feature with an embedding has.
        lists: how many word lists the lexical feature has.
    """
    import keras

    from keras_ner.layers import CRF, BertEncoder, FeatureEmbedding, TransformersEncoder

    architecture.check_window(config.window)
    if config.features:
        embedding = FeatureEmbedding(
            vocabulary_sizes=list(vocabulary_sizes), size=config.feature_size, lists=lists, name="feature_embedding"
        )
    if architecture.transformers_config:  # a family with another network, such as DeBERTa
        if config.depth_factor != 1:
            raise KerasNerError(f"depth_factor is for BERT's own network, not for the family {architecture.family}.")
        encoder = TransformersEncoder(architecture, for_tagging=True, name="encoder")
    else:
        encoder = BertEncoder(architecture, name="encoder")
        encoder.skip_random_weights()
        encoder.blocks_are_alike = True
    encoder.pieces.trainable = not config.freeze_embeddings

    pieces = keras.Input((None,), dtype="int32", name="pieces")
    mask = keras.Input((None,), dtype="bool", name="mask")
    inputs = [pieces, mask]
    states = encoder(pieces, mask)[-1]  # the last layer's: (windows, pieces, width)

    if config.features:
        # The features join after the encoder, whose pretrained layers expect the inputs that they know.
        features = keras.Input((None, embedding.features), dtype="int32", name="features")
        inputs.append(features)
        states = keras.layers.Concatenate()([states, embedding(features)])

    small = keras.initializers.TruncatedNormal(stddev=0.02)
    biases = keras.initializers.Constant([config.outside_bias] + [0.0] * (tags - 1))  # O is the first tag
    head = keras.layers.Dense(tags, kernel_initializer=small, bias_initializer=biases, dtype="float32", name="head")
    logits = head(keras.layers.Dropout(architecture.dropout)(states))  # (windows, pieces, tags)
    if config.crf:
        logits = CRF(name="crf")(logits)
    return keras.Model(inputs, logits)


def compile_model(model: "keras.Model", config: FineTuneConfig, updates: int) -> None:
    """Give the `model` the AdamW and the loss of its `config`. The rate falls to zero after so many `updates`."""
    from keras_ner.layers.backend import COMPILE_WHOLE_STEPS
    from keras_ner.layers.optimizer import FineTuningAdamW, WarmUpThenDecay
    from keras_ner.models.fitting import tag_loss

    warm_up = config.warm_up * updates if config.warm_up < 1 else config.warm_up
    head_rate = config.head_rate or config.learning_rate
    optimizer = FineTuningAdamW(
        WarmUpThenDecay(config.learning_rate, round(warm_up), updates),
        head_factor=head_rate / config.learning_rate,
        depth_factor=config.depth_factor,
        decay_factor=config.weight_decay,
        epsilon=1e-8,
        global_clipnorm=config.clip_norm,
        use_ema=config.averaging > 0,  # `fit` ends by putting the averages in the weights
        ema_momentum=config.averaging,
        gradient_accumulation_steps=config.accumulation if config.accumulation > 1 else None,
    )
    model.compile(  # under float16, this adds loss scaling
        optimizer=optimizer,
        loss=tag_loss(model, crf=config.crf, every_piece=config.spurious_labels),
        jit_compile=COMPILE_WHOLE_STEPS,
    )


def train(config: FineTuneConfig, job: Job) -> WindowTagger[PieceReader]:
    """One run of the model that `config` describes, on the documents of the `job` (section 5.5)."""
    import keras

    from keras_ner.layers.backend import COMPILE_WHOLE_STEPS, dtype_policy, fastest_policy
    from keras_ner.models import fitting

    reader = PieceReader.for_training(config, job)
    train_documents, dev_documents = job.split(config.validation_share)
    windowed = reader.read(train_documents)
    dev = reader.read(dev_documents)
    in_other_cases = []
    if config.other_cases:
        for change in (str.upper, str.lower):
            in_other_cases.append(reader.read([document.in_case(change) for document in train_documents]))

    def train_windows(epoch: int) -> list[Window]:
        random = job.random(epoch)
        windows = _cut(windowed, config, reader.windowing, random)
        added = round(len(windows) * config.other_cases / 2)  # in each case
        for documents in in_other_cases:
            candidates = _cut(documents, config, reader.windowing, random)
            windows += [candidates[index] for index in np.resize(random.permutation(len(candidates)), added)]
        return windows

    batches = fitting.WindowBatches(train_windows, reader, config.batch_size, job)
    parts = fitting.BatchesInParts(batches, config.accumulation)  # a whole batch may not fit in memory

    fitting.start_afresh(job.seed)
    policy = fastest_policy() if config.mixed_precision else "float32"
    with dtype_policy(policy):
        tagger = _pretrained(config, reader)
        compile_model(tagger.model, config, updates=config.epochs * len(batches))

    validation = fitting.Validation(tagger, windows_of(dev), dev)
    log = fitting.open_log(tagger, job)
    with fitting.usual_callbacks(batches, validation, log, job) as callbacks:
        tagger.model.fit(
            fitting.for_fit(parts, any_length=True),
            initial_epoch=len(log.history),  # above 0 if the run is resumed
            epochs=log.last_epoch,
            callbacks=[fitting.WholeBatches(parts), *callbacks],
            shuffle=False,  # the batches shuffle their own windows
            verbose=0,
        )
    tagger.history = log.history
    tagger.policy = policy

    # Predictions are in float32, so that they depend neither on the machine nor on the rest of the batch.
    fitting.use_float32(tagger.model)
    # The same layers without the optimiser, whose state is up to three times the weights.
    tagger.model = keras.Model(tagger.model.inputs, tagger.model.output)
    tagger.model.jit_compile = COMPILE_WHOLE_STEPS
    del log, callbacks
    gc.collect()
    return tagger


def save(tagger: WindowTagger[PieceReader], folder: Path) -> None:
    """Write the `tagger`'s files in `folder`."""
    from keras_ner.encoders.weights import save_weights

    tagger.reader.save(folder)
    save_weights(tagger.model.get_layer("encoder"), folder / "encoder")
    save_variables(head_weights(tagger.model), folder)


def load(config: FineTuneConfig, folder: Path, manifest: Manifest) -> WindowTagger[PieceReader]:
    """The model in `folder`, which its `config` and `manifest` describe."""
    tagger = _pretrained(config, PieceReader.load(config, folder, manifest))
    load_variables(head_weights(tagger.model), folder)
    return tagger


def _pretrained(config: FineTuneConfig, reader: PieceReader) -> WindowTagger[PieceReader]:
    """A tagger with the weights of the reader's encoder, and fresh ones elsewhere."""
    from keras_ner.encoders.weights import load_weights
    from keras_ner.layers.backend import COMPILE_WHOLE_STEPS

    architecture = reader.source.architecture()
    features = reader.features
    model = build_model(config, architecture, len(reader.tags), features.vocabulary_sizes, features.lists)
    model.jit_compile = COMPILE_WHOLE_STEPS
    load_weights(model.get_layer("encoder"), reader.source.fetch())
    return WindowTagger(config, reader, model, batch_size=ceil(config.batch_size / config.accumulation))


def _cut(
    documents: Sequence[Windowed], config: FineTuneConfig, windowing: Windowing, random: np.random.Generator
) -> list[Window]:
    """The windows to train on. With `moving_borders` they do not overlap, and their borders are drawn at random."""
    if not config.moving_borders:
        return windows_of(documents)
    windows = []
    for windowed in documents:
        for rows in windowing.cut_at_random(range(windowed.length), PADDING_ROW, random):
            windows.append(Window(windowed.table[rows]))
    return windows

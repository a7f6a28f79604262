"""What runs will cost, said before they start.

A run's `Needs` are in seconds of a reference machine, two cores of an AMD EPYC (Zen 5) in float32. `estimate` scales
them by how fast this one multiplies matrices.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from keras_ner.cache import cache_folder
from keras_ner.corpus.catalogue import MACMORPHO, CorpusFile
from keras_ner.encoding.source import EncoderSource, resolve_encoder
from keras_ner.errors import KerasNerError
from keras_ner.experiments.datasets import Dataset
from keras_ner.experiments.harem import Harem
from keras_ner.features.extractor import needs_pos
from keras_ner.phrases import duration
from keras_ner.provenance import processor_has_bfloat16
from keras_ner.settings import (
    BERT_ML,
    BERT_PT,
    TINY_ENCODER,
    XLM_R,
    XLM_R_LARGE,
    BiLSTMConfig,
    CNNConfig,
    Config,
    EncoderConfig,
    FineTuneConfig,
)

TRAIN_PIECES = 122_000  # multilingual BERT's, in First HAREM
_TEST_PIECES = 83_000  # in MiniHAREM
_PIECES_PER_WORD = 1.4  # multilingual BERT's, in Portuguese
_PADDED_PIECES_PER_WORD = 2  # in a fine-tuner's batch
_TRAINING_SHARE = 0.7  # of a corpus other than HAREM
_OPERATIONS_PER_SECOND = 280e9  # of a whole training step
_PRODUCT_OPERATIONS_PER_SECOND = 365e9  # by `backend.product_operations_per_second`
_BFLOAT16_SPEED_UP = 1.5  # of a fine-tuning step
_WORTH_MEASURING = 600  # seconds of work. Measuring takes several
_PASSES_PER_STEP = 3  # the backward pass costs twice the forward one
_CNN_WORDS_PER_SECOND = 8_000
_BILSTM_WORDS_PER_SECOND = 20_000
_START_SECONDS = 5
_CACHED_BYTES_PER_UNIT = 16  # four layers in float32
_DOWNLOAD_SIZES = {BERT_ML: "about 720 MB", BERT_PT: "about 440 MB", XLM_R: "about 1.1 GB", XLM_R_LARGE: "about 2.2 GB"}


@dataclass(frozen=True)
class Needs:
    """What one run takes."""

    seconds: float
    corpora: tuple[CorpusFile, ...]
    encoder: EncoderSource | None = None
    shared_work: dict[str, float] = field(default_factory=dict)  # seconds, by a job whose result is cached
    cache_bytes: float = 0
    mixed_precision: bool = False  # whether 16 bits shorten its `seconds`


def estimate(runs: Sequence[Needs]) -> str:
    """The time, disk and downloads of the `runs`, in a few lines."""
    if not runs:
        return "Nothing to train: this profile calls for no run that is not stored."
    shared_work: dict[str, float] = {}
    cache_bytes = {}
    files: set[CorpusFile] = set()
    for run in runs:
        shared_work |= run.shared_work
        files.update(file for file in run.corpora if not file.path.exists())
        if run.cache_bytes:
            cache_bytes[run.encoder] = run.cache_bytes

    slowness = 1.0
    if sum(run.seconds for run in runs) + sum(shared_work.values()) >= _WORTH_MEASURING:
        slowness = _slowness()
    seconds = 0.0
    for run in runs:
        speed_up = _BFLOAT16_SPEED_UP if run.mixed_precision and processor_has_bfloat16() else 1
        seconds += run.seconds * slowness / speed_up
    lines = [f"Runs to train: {len(runs)}, in about {duration(seconds)} on this machine's CPU."]
    if shared_work:
        jobs = [f"{job}, {duration(job_seconds * slowness)}" for job, job_seconds in shared_work.items()]
        lines.append(f"Once, unless it is cached: {'; '.join(jobs)}.")
    if cache_bytes:
        lines.append(f"Disk: about {sum(cache_bytes.values()) / 1e9:.2f} GB of vectors in {cache_folder()}.")

    downloads = []
    for encoder in dict.fromkeys(run.encoder for run in runs):
        if encoder and encoder.needs_download():
            downloads.append(f"{encoder.name} ({_DOWNLOAD_SIZES.get(encoder.name, 'size unknown')})")
    if files:
        downloads.append(f"corpora ({sum(file.size for file in files) / 1e6:.1f} MB)")
    lines.append(f"Downloads: {', '.join(downloads) or 'none'}.")
    return "\n".join(lines)


@cache
def _slowness() -> float:
    """How many times as long as the reference machine this one takes.

    Another process measures that, since Keras's backend is not chosen yet, and a GPU would say little of an LSTM.
    """
    from loky import ProcessPoolExecutor

    with ProcessPoolExecutor(1, env={"CUDA_VISIBLE_DEVICES": "-1", "PYTHONSAFEPATH": "1"}) as process:
        try:
            return _PRODUCT_OPERATIONS_PER_SECOND / process.submit(_measure_products).result()
        except Exception as error:  # whatever an import can raise, or the death of the process
            raise KerasNerError(f"Keras does not start on this machine: {error}") from error


def _measure_products() -> float:
    from keras_ner.layers.backend import product_operations_per_second

    return product_operations_per_second()


def training_needs(config: Config, dataset: Dataset) -> Needs:
    """Of one run of `config` on the `dataset`. On a user's own split the time is 0: the first epoch gives one."""
    if isinstance(dataset, Harem) and isinstance(config, EncoderConfig):
        return _needs_on_harem(config, dataset)
    encoder = resolve_encoder(config.encoder) if isinstance(config, EncoderConfig) else None
    if not dataset.training_words:
        return Needs(0, dataset.files, encoder)
    if isinstance(config, BiLSTMConfig):
        pieces = _training_windows(config, dataset) * config.window
        return _needs_of_bilstm(config, dataset, trained_pieces=pieces, encoded_pieces=pieces / _TRAINING_SHARE)
    seconds = _seconds_on_words(config, dataset.training_words * config.epochs)
    return Needs(_START_SECONDS + seconds, dataset.files, encoder, mixed_precision=_is_mixed(config))


def pos_training(harem: Harem) -> dict[str, float]:
    """The shared work behind the POS tags of `harem`."""
    return {"training the POS tagger": 180 * harem.share}


def encoding_seconds(encoder: str, pieces: float, window: int = 0) -> float:
    """Of the `encoder`'s forward pass over so many `pieces`. Attention counts only if a `window` is given."""
    depth, width = _encoder_size(encoder)
    operations_per_piece = depth * (24 * width**2 + 4 * width * window)
    return pieces * operations_per_piece / _OPERATIONS_PER_SECOND


def _needs_on_harem(config: EncoderConfig, harem: Harem) -> Needs:
    overlap = config.window / config.stride  # how often a piece is read
    test_pieces = _TEST_PIECES * harem.share * overlap
    if isinstance(config, BiLSTMConfig):
        pieces = TRAIN_PIECES * harem.share * overlap
        needs = _needs_of_bilstm(config, harem, trained_pieces=pieces, encoded_pieces=pieces + test_pieces)
    else:
        pieces_per_epoch = TRAIN_PIECES * harem.trained_share * (1 - config.validation_share) * (1 + config.other_cases)
        if not config.moving_borders:
            pieces_per_epoch *= overlap
        pieces = _PASSES_PER_STEP * config.epochs * pieces_per_epoch * harem.share + test_pieces
        seconds = _START_SECONDS + encoding_seconds(config.encoder, pieces, config.window)
        needs = Needs(seconds, harem.files, resolve_encoder(config.encoder), mixed_precision=_is_mixed(config))
    if needs_pos(config.features):
        return replace(needs, corpora=(*harem.files, MACMORPHO), shared_work=needs.shared_work | pos_training(harem))
    return needs


def _needs_of_bilstm(config: BiLSTMConfig, dataset: Dataset, *, trained_pieces: float, encoded_pieces: float) -> Needs:
    """Each epoch reads the `trained_pieces`. The vectors of the `encoded_pieces` are made once, and kept on disk."""
    encoder = resolve_encoder(config.encoder)
    _, width = _encoder_size(config.encoder)
    return Needs(
        seconds=_START_SECONDS + _bilstm_seconds(config, config.epochs * trained_pieces),
        corpora=dataset.files,
        encoder=encoder,
        shared_work={f"encoding with {encoder.name}": encoding_seconds(config.encoder, encoded_pieces)},
        cache_bytes=encoded_pieces * width * _CACHED_BYTES_PER_UNIT,
    )


def _training_windows(config: BiLSTMConfig, dataset: Dataset) -> float:
    """A document has one, and another for each stride that it begins beyond that one."""
    length = dataset.training_words * _PIECES_PER_WORD / dataset.training_documents
    further_windows = (length - config.window) / config.stride + 0.5  # the last stride is half full on average
    return dataset.training_documents * (1 + max(further_windows, 0))


def _is_mixed(config: Config) -> bool:
    return isinstance(config, FineTuneConfig) and config.mixed_precision


def _bilstm_seconds(config: BiLSTMConfig, pieces: float) -> float:
    _, frozen_inputs = _encoder_size(config.encoder)
    if config.pooling.concatenates:
        frozen_inputs *= config.pooling.layers
    learned_inputs = config.units + config.feature_size * len(config.features)
    # Two directions of four gates, two operations a weight. Frozen inputs need one product fewer.
    operations_per_piece = 2 * 4 * config.units * 2 * (2 * frozen_inputs + _PASSES_PER_STEP * learned_inputs)
    return pieces * operations_per_piece / _OPERATIONS_PER_SECOND


def _seconds_on_words(config: Config, words: float) -> float:
    if isinstance(config, FineTuneConfig):
        return encoding_seconds(config.encoder, _PASSES_PER_STEP * words * _PADDED_PIECES_PER_WORD)
    if isinstance(config, CNNConfig):
        return words / _CNN_WORDS_PER_SECOND
    return words / _BILSTM_WORDS_PER_SECOND


def _encoder_size(name: str) -> tuple[int, int]:
    """Its depth and width, guessed from its name: the estimate comes before the download."""
    if name == TINY_ENCODER:
        return 4, 16
    if "large" in name:
        return 24, 1024
    return 12, 768

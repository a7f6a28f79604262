"""The arithmetic behind a run's estimated time."""

from keras_ner.settings import TINY_ENCODER

OPERATIONS_PER_SECOND = 280e9  # of a whole step, on two cores
TRAIN_PIECES, TEST_PIECES = 122_000, 83_000  # multilingual BERT's, in First HAREM and MiniHAREM


def encoder_size(name: str) -> tuple[int, int]:
    """Its depth and width, guessed from its name: the estimate comes before the download."""
    return (4, 16) if name == TINY_ENCODER else (24, 1024) if "large" in name else (12, 768)


def operations_per_piece(encoder: str, window: int = 0) -> int:
    """Of the forward pass's matrix products. Attention counts only if a `window` is given."""
    depth, width = encoder_size(encoder)
    return depth * (24 * width**2 + 4 * width * window)

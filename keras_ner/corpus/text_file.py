"""Bytes to text, for every reader."""

from pathlib import Path

from charset_normalizer import from_bytes

from keras_ner.errors import KerasNerError


def read_text(path: Path) -> str:
    """The text of a UTF-8, UTF-16 or Windows-1252 file, with its line ends as they are."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise KerasNerError(f"Cannot read {path}: {error.strerror}.") from error
    # Left to choose among all encodings, the library reads short Portuguese files as Big5.
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1.0).best()
    if match is None:
        raise KerasNerError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(match)

"""Bytes to text, for every reader."""

from pathlib import Path

from charset_normalizer import from_bytes

from keras_ner.errors import KerasNerError

MAX_FILE_BYTES = 500_000_000


def read_bytes(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size, path)
        return path.read_bytes()
    except OSError as error:
        raise KerasNerError(f"Cannot read {path}: {error.strerror}.") from error


def check_size(size: int, name: object) -> None:
    if size > MAX_FILE_BYTES:
        raise KerasNerError(f"{name} holds more than {MAX_FILE_BYTES // 10**6} MB. Divide it into files in one folder.")


def decode(content: bytes, name: object) -> str:
    """The text of UTF-8, UTF-16 or Windows-1252 bytes, with its line ends as they are."""
    # Left to choose among all encodings, the library reads short Portuguese files as Big5. Left to judge
    # more than a byte, it takes UTF-8 with emoji or soft hyphens for Windows-1252. So: the first that fits.
    encodings = ["utf_8", "utf_16", "cp1252"]
    match = from_bytes(
        content, steps=1, chunk_size=1, threshold=99, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        raise KerasNerError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252.")
    return str(match)


def read_text(path: Path) -> str:
    return decode(read_bytes(path), path)

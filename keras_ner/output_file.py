"""A user's output file: written whole, or not at all."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from keras_ner.errors import KerasNerError


@contextmanager
def output_file(name: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """An earlier file of that name stays until the new one is complete. `"-"` is standard output."""
    if os.fspath(name) == "-":
        yield sys.stdout.buffer
        return
    path = Path(name).expanduser()
    is_stream = path.exists() and not path.is_file()  # such as a pipe
    path = path if is_stream else path.resolve()
    draft = path if is_stream else path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            if path.is_file():
                shutil.copymode(path, draft)  # a private file stays private
            yield file
        if not is_stream:
            draft.replace(path)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise KerasNerError(f"Cannot write {name}: {error.strerror or error}.") from error
    finally:
        if not is_stream and draft.exists():
            draft.unlink()


def protect(inputs: Iterable[Path], out: str | Path) -> None:
    """Refuse to write over a file that is being read."""
    target = Path(out).expanduser()
    if target.is_file() and any(path.is_file() and path.samefile(target) for path in inputs):
        raise KerasNerError(f"{out} is also an input. Write to another file.")

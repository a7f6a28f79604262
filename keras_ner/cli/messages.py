"""How a command ends when it cannot go on."""

from collections.abc import Iterator
from contextlib import contextmanager

from keras_ner.errors import KerasNerError
from keras_ner.progress import console


@contextmanager
def errors_as_messages(*, resumes: bool = True) -> Iterator[None]:
    """One message and an exit status, instead of a traceback."""
    try:
        yield
    except KerasNerError as error:
        console.print(f"Error: {error}")
        raise SystemExit(1) from None
    except BrokenPipeError:
        raise  # `| head` has read enough; the command-line library ends quietly
    except OSError as error:  # a full disk, a read-only folder
        console.print(f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}")
        raise SystemExit(1) from None
    except MemoryError:
        console.print("Error: out of memory.")
        raise SystemExit(1) from None
    except KeyboardInterrupt:
        console.print(f"Stopped.{' The same command goes on from the last finished epoch.' if resumes else ''}")
        raise SystemExit(130) from None

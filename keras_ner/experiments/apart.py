"""One run in a process of its own.

Keras and spaCy draw from Python's global random generator, so a run cannot share a process with a Dask
worker's threads. Apart, it also frees its memory when it ends, and takes nothing with it if it crashes.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path

from keras_ner.experiments.execution import make_elsewhere
from keras_ner.experiments.run import Run
from keras_ner.experiments.store import Packed
from keras_ner.progress import console


def make_apart(run: Run, name: str, own_disk: bool, environment: Mapping[str, str]) -> Packed | str:
    """The run's files, or the cause of its failure. The pickles pass only between this process and its child."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "run")).write_bytes(pickle.dumps((run, name, own_disk)))
        line = [sys.executable, "-P", "-m", __name__, str(file)]
        with subprocess.Popen(line, stdin=subprocess.PIPE, env={**os.environ, **environment}) as child:
            if status := child.wait():
                return f"its process ended with status {status}, perhaps for lack of memory."
        return pickle.loads(file.read_bytes())


def _end_with_the_parent() -> None:
    os.read(0, 1)  # nothing is ever sent, so this returns when the parent is gone
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    console.quiet = True  # the lines of several runs would mingle
    try:
        request = Path(sys.argv[1])
        request.write_bytes(pickle.dumps(make_elsewhere(*pickle.loads(request.read_bytes()))))
    except KeyboardInterrupt:
        sys.exit(130)

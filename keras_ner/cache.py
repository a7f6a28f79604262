"""Derived files that are slow to make: private, written whole, checked before use, rebuilt when damaged."""

import hashlib
import json
import mmap
import os
import zlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import platformdirs
from filelock import FileLock

from keras_ner.output_file import output_folder


def cache_folder() -> Path:
    """The folder that `KERAS_NER_CACHE` names, or else the user's cache."""
    return Path(os.environ.get("KERAS_NER_CACHE") or platformdirs.user_cache_dir("keras_ner")).expanduser()


def fingerprint(value: object) -> str:
    """A short, stable name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def sha256(path: Path) -> str:
    """The file's SHA-256, in hexadecimal."""
    with path.open("rb") as file:
        if not path.stat().st_size:  # it cannot be mapped
            return hashlib.sha256().hexdigest()
        # In one call, hashing never waits for Python's lock, so it can run in a thread beside other work.
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
            return hashlib.sha256(contents).hexdigest()


class CacheEntry:
    """One cached file, `<cache>/<kind>/<key>/<its CRC-32><suffix>`.

    The checksum is the file's name, so a single rename publishes both. A kill at any moment
    leaves either the previous version or the new one. Vectors and weights can reveal the text
    behind them, so only their owner can read them.

    Args:
        kind: what it holds, such as `vectors`.
        key: a fingerprint of all that decides its content.
        suffix: the file's extension, with its dot.
    """

    def __init__(self, kind: str, key: str, suffix: str) -> None:
        self.folder = cache_folder() / kind / key
        self.suffix = suffix

    def find(self) -> Path | None:
        """The newest intact version, if there is one."""
        versions = sorted(self._versions(), key=lambda path: path.stat().st_mtime_ns, reverse=True)
        for path in versions:
            if _checksum(path) == path.stem:
                return path
        return None

    def find_or_build(self, write: Callable[[Path], object]) -> Path:
        """The file, made by `write` if it is missing. Of several processes that need it, one builds it."""
        path = self.find()
        if path is not None:
            return path
        self._make_folder()
        with FileLock(self.folder / "building"):
            return self.find() or self.replace(write)

    def replace(self, write: Callable[[Path], object]) -> Path:
        """Store the file that `write` makes at the path it is given."""
        self._make_folder()
        with FileLock(self.folder / "lock"):
            # The checksum finds what a power cut damages, so there is no need to wait for the disk.
            with output_folder(self.folder, durable=False) as draft:
                file = draft / f"draft{self.suffix}"
                write(file)
                file.chmod(0o600)
                path = self.folder / f"{_checksum(file)}{self.suffix}"
                file.rename(draft / path.name)
            for outdated in set(self._versions()) - {path}:
                outdated.unlink()
        return path

    def discard(self) -> None:
        """Delete every version."""
        for path in self._versions():
            path.unlink()

    def _make_folder(self) -> None:
        """The folder of its kind is closed, since the cache's own may be one that the user shares."""
        cache_folder().mkdir(0o700, parents=True, exist_ok=True)
        self.folder.parent.mkdir(0o700, exist_ok=True)
        self.folder.parent.chmod(0o700)
        self.folder.mkdir(0o700, exist_ok=True)

    def _versions(self) -> list[Path]:
        return list(self.folder.glob("[0-9a-f]" * 8 + self.suffix))


def _checksum(path: Path) -> str:
    status = path.stat()
    return _crc32(path, (status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns))


@lru_cache(maxsize=4096)
def _crc32(path: Path, version: tuple[int, ...]) -> str:
    """`version` only keys the memo: gigabytes of vectors are read once, not once per seed."""
    crc = 0
    with path.open("rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            crc = zlib.crc32(block, crc)
    return f"{crc:08x}"

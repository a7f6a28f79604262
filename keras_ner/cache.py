"""Derived files that are slow to make: written whole, checked before use, rebuilt when damaged."""

import hashlib
import json
import os
import zlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import platformdirs
from filelock import FileLock


def cache_folder() -> Path:
    """The folder that `KERAS_NER_CACHE` names, or else the user's cache."""
    return Path(os.environ.get("KERAS_NER_CACHE") or platformdirs.user_cache_dir("keras_ner")).expanduser()


def fingerprint(value: object) -> str:
    """A short, stable name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class CacheEntry:
    """One cached file, `<cache>/<kind>/<key>/<its CRC-32><suffix>`.

    The checksum is the file's name, so a single rename publishes both. A kill at any moment
    leaves either the previous version or the new one.
    """

    def __init__(self, kind: str, key: str, suffix: str) -> None:
        self.folder = cache_folder() / kind / key
        self.suffix = suffix

    def find(self) -> Path | None:
        """The newest intact version, if there is one."""
        versions = sorted(self._versions(), key=lambda path: path.stat().st_mtime_ns, reverse=True)
        return next((path for path in versions if _checksum(path) == path.stem), None)

    def find_or_build(self, write: Callable[[Path], object]) -> Path:
        """Of several processes that need it, one builds it."""
        if path := self.find():
            return path
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "building"):
            return self.find() or self.replace(write)

    def replace(self, write: Callable[[Path], object]) -> Path:
        """Store the file that `write` makes at the path it is given."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):
            draft = self.folder / f"draft{self.suffix}"
            try:
                write(draft)
                path = draft.replace(draft.with_stem(_checksum(draft)))
            finally:
                draft.unlink(missing_ok=True)
            for outdated in set(self._versions()) - {path}:
                outdated.unlink()
        return path

    def discard(self) -> None:
        for path in self._versions():
            path.unlink()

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
        while block := file.read(1 << 20):
            crc = zlib.crc32(block, crc)
    return f"{crc:08x}"

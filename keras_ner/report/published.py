"""The theses' numbers."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

Published = dict[str, dict[str, float]]  # by row, then column


def published(source: str | None) -> Published:
    """The numbers of a table or figure of Silva's, such as "Table 6.10"."""
    return _read("silva.toml")[source] if source else {}


def published_by_chaves(source: str) -> Published:
    table = _read("chaves.toml")[source]
    return {row: dict(zip(table["columns"], table[row], strict=True)) for row in table if row != "columns"}


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))

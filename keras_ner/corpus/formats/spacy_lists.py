"""spaCy's training examples: `(text, {"entities": [(start, end, label)]})`, as JSON or as a Python list."""

import ast
import re
import warnings
from collections.abc import Sequence
from typing import Any

from keras_ner.corpus.formats.json_fields import checked, span
from keras_ner.corpus.formats.options import Reading
from keras_ner.corpus.formats.records import Marked
from keras_ner.errors import KerasNerError

_PYTHON_LIST = re.compile(r"""\s*(#.*\n\s*)*(\w+\s*=\s*)?\[\s*\(\s*u?['"]""")


def is_example(record: Any) -> bool:
    return (
        isinstance(record, list | tuple)
        and len(record) == 2
        and isinstance(record[0], str)
        and isinstance(record[1], dict)
    )


def is_python_list(text: str) -> bool:
    return bool(_PYTHON_LIST.match(text))


def python_list(text: str, name: str) -> list[Any]:
    """The list that the file is, or assigns. It is parsed as a literal and never run."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of backslashes in the texts
            statements = ast.parse(text.strip()).body
        if len(statements) == 1 and isinstance(statements[0], ast.Assign | ast.Expr):
            return checked(ast.literal_eval(statements[0].value), list, "it")
    except SyntaxError as error:
        raise KerasNerError(f"{name}, line {error.lineno}: {error.msg}.") from error
    except (ValueError, TypeError, MemoryError, RecursionError):
        pass
    raise KerasNerError(f"{name} must hold one list of plain values and nothing else. Code is never run.")


def parse(example: Sequence[Any], where: str, reading: Reading) -> Marked:
    text, marks = example
    entities = [] if reading.texts_only else checked(marks.get("entities", []), list, '"entities"')
    return Marked(where, None, text, [span(entity) for entity in entities])

"""The lexical feature: which list of classifier words an entity falls under (Silva, section 5.2.4)."""

import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

from keras_ner.corpus.tags import chunks
from keras_ner.corpus.text_file import read_text
from keras_ner.errors import KerasNerError
from keras_ner.features.spotter import ENTITY

NO_CONTEXT = "s/"  # "sem contexto", as in Table 5.8

WordLists = Mapping[str, Sequence[str]]


def read_word_lists(path: Path | None = None) -> dict[str, list[str]]:
    """Lists by name, from a TOML file of lines like `evento = ["festival", "palestra"]`."""
    path = path or Path(__file__).with_name("word_lists.toml")
    try:
        stated = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise KerasNerError(f"{path} is not valid TOML: {error}.") from error
    owners: dict[str, str] = {}
    for name, words in stated.items():
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise KerasNerError(f'{path}: {name} must be a list of words, like ["rua", "avenida"].')
        for word in (unicodedata.normalize("NFC", word).strip().lower() for word in words):
            if not word.isalnum():
                raise KerasNerError(f"{path}: {word!r} in {name} is not a single token, so it would never match.")
            if owners.setdefault(word, name) != name:
                raise KerasNerError(f"{path}: {word!r} is in both {owners[word]} and {name}.")
    if not owners:
        raise KerasNerError(f"{path} holds no words.")
    return {name: sorted(word for word, owner in owners.items() if owner == name) for name in stated}


def lexical_classes(words: Sequence[str], spotted: Sequence[str], lists: WordLists) -> list[str]:
    """A list's name on every word of a spotted entity that opens with one of its words or follows one.

    Where both happen, the entity's own first word decides.
    """
    list_of = {word: name for name, members in lists.items() for word in members}
    classes = [NO_CONTEXT] * len(words)
    for start, end, _ in chunks([f"I-{tag}" if tag == ENTITY else tag for tag in spotted]):
        left = words[start - 1] if start else ""
        name = list_of.get(words[start].lower()) or list_of.get(left.lower(), NO_CONTEXT)
        classes[start:end] = [name] * (end - start)
    return classes

"""The lexical feature: which list of classifier words an entity falls under (Silva, section 5.2.4)."""

import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

from keras_ner.corpus.tags import spans_of_tags
from keras_ner.corpus.text_file import read_text
from keras_ner.errors import KerasNerError
from keras_ner.features.spotter import ENTITY

NO_CONTEXT = "s/"  # "sem contexto", as in Table 5.8

type WordLists = Mapping[str, Sequence[str]]


def read_word_lists(path: Path | None = None) -> dict[str, list[str]]:
    """Lists of classifier words, by name.

    Args:
        path: A TOML file of lines like `evento = ["festival", "palestra"]`. By default, the package's nine lists.
    """
    path = path or Path(__file__).with_name("word_lists.toml")
    try:
        stated = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise KerasNerError(f"{path} is not valid TOML: {error}.") from error
    lists: dict[str, list[str]] = {}
    list_of: dict[str, str] = {}
    for name, words in stated.items():
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise KerasNerError(f'{path}: {name} must be a list of words, like ["rua", "avenida"].')
        lists[name] = sorted({unicodedata.normalize("NFC", word).strip().lower() for word in words})
        for word in lists[name]:
            if not word.isalnum():
                raise KerasNerError(f"{path}: {word!r} in {name} is not a single token, so it would never match.")
            if word in list_of:
                raise KerasNerError(f"{path}: {word!r} is in both {list_of[word]} and {name}.")
            list_of[word] = name
    if not list_of:
        raise KerasNerError(f"{path} holds no words.")
    return lists


def lexical_classes(words: Sequence[str], spotted: Sequence[str], lists: WordLists) -> list[str]:
    """A list's name on every word of a spotted entity that opens with one of its words or follows one.

    Where both happen, the entity's first word decides.

    Args:
        words: A document's words.
        spotted: The spotter's EN or O for each.
        lists: The classifier words.
    """
    list_of = {}
    for name, members in lists.items():
        list_of.update(dict.fromkeys(members, name))

    names = [NO_CONTEXT] * len(words)
    tags = [f"I-{tag}" if tag == ENTITY else tag for tag in spotted]
    for start, end, _ in spans_of_tags(tags):
        list_name = list_of.get(words[start].lower())
        if not list_name and start > 0:
            list_name = list_of.get(words[start - 1].lower())
        if list_name:
            names[start:end] = [list_name] * (end - start)
    return names

"""Word type and word shape, under the thesis's names (Silva, section 5.2.3)."""


def word_type(word: str) -> str:
    if word.isalpha():
        return "ALFA"
    if word.isdigit():
        return "NUM"
    return "ALFA-NUM" if word.isalnum() else "NÃO-ALNUM"


def word_shape(word: str) -> str:
    """A lone capital is UP. Whatever has no letters is MISC, the thesis's "any other combination"."""
    if word.isupper():
        return "UP"
    if word[:1].isupper() and word[1:].islower():
        return "1-UP"
    return "LOW" if word.islower() else "MISC"

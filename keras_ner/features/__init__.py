"""The linguistic features of a word: orthography, part of speech and classifier words."""

# Raise it when the same text would get other features: cached models and run names depend on it.
VERSION = 1

"""The linguistic features of a word: orthography, part of speech and classifier words."""

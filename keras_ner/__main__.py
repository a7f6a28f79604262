"""`python -m keras_ner` is `keras-ner`."""

from keras_ner.cli.main import app

app(prog_name="keras-ner")

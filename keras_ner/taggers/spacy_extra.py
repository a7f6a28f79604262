"""What is installed of spaCy, found out without importing it."""

from dataclasses import replace
from importlib import metadata, util

from keras_ner.errors import KerasNerError
from keras_ner.settings import CNNConfig, Config

PIPELINE = "pt_core_news_sm"


def require_spacy() -> None:
    if not util.find_spec("spacy"):
        raise KerasNerError('The model cnn needs spaCy. In your clone of keras_ner, run: pip install -e ".[cnn]"')


def installed_pipeline() -> str | None:
    """The Portuguese pipeline, with its version."""
    try:
        return f"{PIPELINE}@{metadata.version(PIPELINE)}"
    except metadata.PackageNotFoundError:
        return None


def as_installed(settings: Config) -> Config:
    """Without its Portuguese pipeline, the CNN starts from a blank one."""
    if isinstance(settings, CNNConfig) and not installed_pipeline():
        return replace(settings, pretrained=False)
    return settings

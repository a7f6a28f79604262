"""From what a user names (a model, a preset, a file, options) to a model's settings."""

import json
import tomllib
from collections.abc import Mapping
from dataclasses import asdict
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from keras_ner.corpus.text_file import read_text
from keras_ner.errors import KerasNerError
from keras_ner.progress import console
from keras_ner.settings import ALL_FEATURES, MODELS, PRESETS, SOUND_DEFAULTS, Config, EncoderConfig
from keras_ner.taggers.spacy_extra import as_installed


def choose(options: Mapping[str, Any], file: Path | None = None) -> Config:
    """Options come before the file's settings, and those before the preset's or the sound defaults."""
    stated = {**(_read(file) if file else {}), **{name: value for name, value in options.items() if value is not None}}
    model = _one_of(stated.pop("model", "bert"), MODELS, "model")
    preset = stated.pop("preset", None)
    offered = PRESETS[_one_of(preset, PRESETS, "preset")] if preset else SOUND_DEFAULTS
    if model not in offered:
        raise KerasNerError(f"The preset {preset} has no model {model}. It has: {', '.join(offered)}.")
    start = offered[model]
    if not isinstance(start, EncoderConfig) and stated.pop("encoder", None):
        console.print(f"Note: {model} has no encoder, so it ignores the one named.")
    if isinstance(features := stated.get("features"), str):
        names = features.casefold().replace(",", " ").split()
        stated["features"] = ALL_FEATURES if names == ["all"] else names
    if "window" in stated and "stride" not in stated and isinstance(stated["window"], int):
        stated["stride"] = max(1, start.stride * stated["window"] // start.window)
    return as_installed(checked(model, asdict(start) | stated, f"{file}: " if file else ""))


def named(name: str, options: Mapping[str, Any]) -> Config:
    """A settings file, or words joined by `+`: a model, a preset, `crf`, features. Such as `bilstm+pos+crf`."""
    if Path(name).is_file() or Path(name).suffix:
        return choose(options, Path(name))
    parts = [part.strip() for part in name.casefold().split("+")]
    stated: dict[str, Any] = {}
    for part in parts:
        role = "model" if part in MODELS else "preset" if part in PRESETS else "crf" if part == "crf" else None
        if role and role not in stated:
            stated[role] = role == "crf" or part
        elif part in (*ALL_FEATURES, "features"):
            stated["features"] = [*stated.get("features", ()), *(ALL_FEATURES if part == "features" else [part])]
        else:
            known = ", ".join([*MODELS, *PRESETS, "crf", "features", *ALL_FEATURES])
            raise KerasNerError(f"{name!r} is no settings file, nor one model with additions joined by +: {known}.")
    return choose({**stated, **options})


def checked(model: str, settings: Mapping[str, Any], origin: str) -> Config:
    known = list(asdict(MODELS[model]()))
    if unknown := next((name for name in settings if name not in known), None):
        near = "".join(f" Did you mean {name}?" for name in get_close_matches(unknown, known, 1))
        raise KerasNerError(f"{origin}{unknown} is not a setting of {model}.{near}")
    try:
        as_text = {"encoder": str(settings["encoder"])} if "encoder" in settings else {}  # it may be a path
        return TypeAdapter(MODELS[model]).validate_python({**settings, **as_text})
    except ValidationError as error:
        first = error.errors()[0]
        raise KerasNerError(f"{origin}{first['loc'][0]} cannot be {first['input']!r}. {first['msg']}.") from error


def model_name(settings: Config) -> str:
    return next(name for name, kind in MODELS.items() if isinstance(settings, kind))


def _one_of(stated: Any, known: Mapping[str, Any], kind: str) -> str:
    if (name := str(stated).strip().casefold()) not in known:
        raise KerasNerError(f"The {kind} {stated!r} is not one of: {', '.join(known)}.")
    return name


def _read(file: Path) -> dict[str, Any]:
    """TOML, or a JSON object. A path in it starts from the file's folder."""
    text = read_text(file)
    try:
        stated = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise KerasNerError(f"{file} is not valid TOML or JSON: {error}.") from error
    settings = {name.casefold().replace("-", "_"): value for name, value in stated.items()}
    for name in ("word_lists", "encoder"):
        if isinstance(settings.get(name), str) and (beside := file.parent / settings[name]).exists():
            settings[name] = str(beside)
    return settings

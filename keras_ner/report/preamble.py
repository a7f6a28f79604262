"""What is said above a profile's tables, and which profiles are shown."""

from collections.abc import Iterable, Sequence

from keras_ner.experiments.study import Study


def preamble(study: Study) -> list[str]:
    """The profile, its protocol, and every departure and substitute that touches these cells."""
    profile, cells = study.profile, study.cells
    departures = _distinct(text for cell in cells for text in cell.departures)
    # A departure states our setting too.
    protocol = [
        text
        for text in _distinct(text for cell in cells for text in cell.protocol)
        if not any(departure.startswith(text) for departure in departures)
    ]
    lines = [f"Profile {study.label}{' (incomplete)' if study.missing else ''}."]
    if not profile.is_result:
        lines = [f"Profile {study.label}: NO RESULT, only a check on a few documents that the code runs."]
    substitutes = _distinct(text for cell in cells for text in cell.substitutes)
    for heading, texts in (
        ("As in the thesis", protocol),
        ("Departures", departures),
        ("Substitutes", substitutes),
    ):
        if texts:
            lines.append(f"{heading}: {'; '.join(texts)}.")
    policies = {record.precision or "" for cell in cells for record in cell.records}
    if mixed := sorted(policy.removeprefix("mixed_") for policy in policies if policy.startswith("mixed_")):
        lines.append(f"Trained in mixed precision ({', '.join(mixed)}); predicted in float32.")
    return lines


def worth_showing(studies: Sequence[Study]) -> list[Study]:
    """The most faithful complete study, then each partial one that adds a run. Given most faithful first."""
    shown = [study for study in studies if study.planned and not study.missing][:1]
    for study in studies:
        if study.missing and _stored(study) - {name for other in shown for name in _stored(other)}:
            shown.append(study)
    return shown or list(studies[:1])


def _stored(study: Study) -> set[str]:
    return {run.name for run in study.planned} - {run.name for run in study.missing}


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))

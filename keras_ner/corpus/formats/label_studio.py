"""Label Studio's tasks, with the names of its named-entity template: `text` and `label`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from keras_ner.corpus.document import Document, Span
from keras_ner.corpus.formats.json_fields import checked, first_of, probability, record_id, span
from keras_ner.corpus.formats.json_lines import json_array
from keras_ner.corpus.formats.options import Reading
from keras_ner.corpus.formats.records import Marked


def is_task(record: Any) -> bool:
    return isinstance(record, dict) and isinstance(record.get("data"), dict)


def annotations(task: dict[str, Any]) -> list[dict[str, Any]]:
    """Those that a person submitted and did not skip."""
    stated = checked(first_of(task, "annotations", "completions") or [], list, '"annotations"')
    return [each for each in stated if not checked(each, dict, "an annotation").get("was_cancelled")]


def parse(task: dict[str, Any], where: str, reading: Reading) -> Marked:
    """The entities are those of the ground truth, or else the last annotation, or else the last prediction."""
    data, submitted = task["data"], annotations(task)
    if len(submitted) > 1 and not reading.texts_only:
        reading.notes["tasks with several annotations, of which the ground truth or else the last was read"] += 1
    truths = [each for each in submitted if each.get("ground_truth")]
    # An export lists predictions by number only.
    predictions = [
        each for each in checked(task.get("predictions") or [], list, '"predictions"') if isinstance(each, dict)
    ]
    chosen = {} if reading.texts_only else (truths or submitted or predictions or [{}])[-1]
    results = [checked(each, dict, "a result") for each in checked(chosen.get("result") or [], list, '"result"')]
    spans = [
        replace(span(each.get("value")), score=probability(each.get("score")))
        for each in results
        if each.get("type", "labels") == "labels"
    ]
    texts = [value for name, value in data.items() if isinstance(value, str) and name != "id"]
    text = first_of(data, (reading.column or "text").casefold())
    if text is None and len(texts) == 1 and not reading.column:
        text = texts[0]
    text = checked(text, str, f'"{reading.column or "text"}" in "data" (see --column)')
    return Marked(where, record_id(data) or record_id(task), text, spans, confidence=probability(chosen.get("score")))


def array(documents: Iterable[Document]) -> Iterator[str]:
    return json_array(map(_task, documents))


def _task(document: Document) -> dict[str, Any]:
    """A model's entities are offered as a prediction, to be corrected. Any others are an annotation."""
    data = {"id": document.id, "text": document.text}
    result = [_result(entity, number, document.text) for number, entity in enumerate(document.entities)]
    if document.confidence is None:
        return {"data": data, "annotations": [{"result": result}]}
    return {
        "data": data,
        "predictions": [{"model_version": "keras-ner", "score": document.confidence, "result": result}],
    }


def _result(entity: Span, number: int, text: str) -> dict[str, Any]:
    value = {
        "start": entity.start,
        "end": entity.end,
        "text": text[entity.start : entity.end],
        "labels": [entity.label],
    }
    score = {} if entity.score is None else {"score": entity.score}
    return {"id": f"e{number}", "from_name": "label", "to_name": "text", "type": "labels", "value": value, **score}

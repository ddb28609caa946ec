"""The two default extractors in fact extraction, on real, model-labelled sentences (docs/facts.md).

    python -m benchmarks.extractors $DATA

labels/entities.jsonl holds the entities and relations of each sentence of labels/relations.jsonl, labelled from the
sentence alone.
"""

import sys
from pathlib import Path

from benchmarks.relations import sentence_of
from benchmarks.splits import read_lines
from components.lexicon.concept import TYPES
from components.models.pointers import DETAIL_TYPES
from qa_system import Question, Settings, default_models
from qa_system.facts import facts_pipeline
from training.registry import default_model

LABELS = Path(__file__).parent / "labels"
SHARED_TYPES = TYPES - {"symptom"}
"""Symptoms were not labelled."""


def show(name: str, right: int, given: int, found: int, true: int) -> None:
    precision, recall = right / max(given, 1), found / true
    f1 = 2 * precision * recall / (precision + recall or 1)
    print(f"  {name:18}{true:5}  P {precision:6.1%}  R {recall:6.1%}  F1 {f1:6.1%}")


def alike(a: tuple, b: tuple) -> bool:
    """Two relations of one sentence whose ends overlap, since "rice blast" and "blast" name one problem."""
    return a[0] == b[0] and all(x[0] < y[1] and y[0] < x[1] for x, y in zip(a[1:], b[1:], strict=True))


def main(data: Path) -> None:
    texts = [sentence_of(label, data).text for label in read_lines(LABELS / "relations.jsonl")]
    labels, settings = read_lines(LABELS / "entities.jsonl"), Settings.load()
    pointer, relations = (default_model(kind, settings.encoder, settings.cache) for kind in ("spans", "relations"))
    true = {(at, *entity) for at, label in enumerate(labels) for entity in label["entities"]}
    related = [
        (at, *(label["entities"][end] for end in ends)) for at, label in enumerate(labels) for ends in label["related"]
    ]
    for name, extractor in (("BE-BiLSTM-CRF", default_models().extractor), ("PointerNet", pointer)):
        print(name)
        output = facts_pipeline(extractor, relations).run({"preparer": {"questions": list(map(Question, texts))}})
        readings = list(enumerate(output["relations"]["readings"]))
        given = {
            (at, e.start, e.end, e.type) for at, reading in readings for e in (*reading.mentions, *reading.further)
        }
        for group, types in (("entities", SHARED_TYPES), ("the paper's types", DETAIL_TYPES)):
            ours, theirs = ({entity for entity in entities if entity[3] in types} for entities in (given, true))
            show(group, len(ours & theirs), len(ours), len(ours & theirs), len(theirs))
        pairs = [
            (at, (pair.head.start, pair.head.end), (pair.tail.start, pair.tail.end))
            for at, reading in readings
            for pair, _ in reading.relations
            if pair.relation not in ("price", "quantity")
        ]
        right = sum(any(alike(pair, other) for other in related) for pair in pairs)
        show("relations", right, len(pairs), sum(any(alike(a, b) for b in pairs) for a in related), len(related))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

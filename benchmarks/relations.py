"""Relation F1 on real, model-labelled sentences, beside two baselines (docs/facts.md).

    python -m benchmarks.relations $DATA

labels/relations.jsonl locates each sentence by file, row, field and offsets, and holds its hash, the entities that the
extractor found in it, and the pairs of those that are related.
"""

import hashlib
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.splits import read_lines
from components.facts.pairs import RELATIONS, Pair, pairs_of
from components.question import Mention
from indexing.files import read_rows
from qa_system import Question, RelationClassifier, Settings
from training.registry import default_model


@cache
def rows_of(path: Path) -> list[Any]:
    return [row.cells for row in read_rows(path)]


def sentence_of(label: dict[str, Any], data: Path) -> Question:
    text = rows_of(data / label["file"])[label["row"]][label["field"]][label["start"] : label["end"]]
    if not hashlib.sha256(text.encode()).hexdigest().startswith(label["sha256"]):
        sys.exit(f"Row {label['row']} of {label['file']} is not the one that was labelled.")
    return Question(text, mentions=tuple(Mention(a, b, kind, text[a:b], "") for a, b, kind in label["entities"]))


def nearest(pairs: list[Pair]) -> list[Pair]:
    """Each head with the closest tail of each relation."""
    return list({(pair.relation, pair.head): pair for pair in reversed(pairs)}.values())


def main(data: Path) -> None:
    labels = read_lines(Path(__file__).parent / "labels" / "relations.jsonl")
    sentences = [sentence_of(label, data) for label in labels]
    settings = Settings.load()
    readings = RelationClassifier(default_model("relations", settings.encoder, settings.cache)).run(sentences)[
        "readings"
    ]
    true, found = set(), defaultdict(set)
    for at, (label, sentence, reading) in enumerate(zip(labels, sentences, readings, strict=True)):
        pairs = pairs_of(sentence.mentions)
        related = {(sentence.mentions[head], sentence.mentions[tail]) for head, tail in label["related"]}
        true |= {(at, pair) for pair in pairs if pair[1:] in related}
        methods = {"same sentence": pairs, "nearest": nearest(pairs), "classifier": [p for p, _ in reading.relations]}
        for method, chosen in methods.items():
            found[method] |= {(at, pair) for pair in chosen}
    print(f"{len(labels)} sentences, {len(found['same sentence'])} pairs, {len(true)} related")
    for name, kinds in {"all": set(RELATIONS), **{kind: {kind} for kind in RELATIONS}}.items():
        wanted = {item for item in true if item[1].relation in kinds}
        for method, items in found.items():
            given = {item for item in items if item[1].relation in kinds}
            right = len(given & wanted)
            precision, recall = right / max(len(given), 1), right / len(wanted)
            f1 = 2 * right / (len(given) + len(wanted))
            print(f"{name:9}{len(wanted):4}  {method:14} P {precision:6.1%}  R {recall:6.1%}  F1 {f1:6.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The animal-health classifier on real, model-labelled livestock calls (docs/models.md).

    python -m benchmarks.livestock $DATA [--split dev]

labels/livestock.jsonl locates each call by its row in calls-1m.parquet, and holds its hash.
"""

import argparse
import hashlib
import sys
from collections import Counter
from pathlib import Path

from pyarrow import parquet

from benchmarks.splits import read_lines
from components.health import class_of, is_urgent, subclasses
from qa_system import DFFSDQCClassifier, Question, default_models


def labelled(data: Path, split: str) -> list[tuple[str, str]]:
    texts = parquet.read_table(data / "kcc" / "calls-1m.parquet", columns=["query_text"])["query_text"]
    labels = read_lines(Path(__file__).parent / "labels" / "livestock.jsonl")
    rows = []
    for label in (label for label in labels if label["split"] == split):
        text = texts[label["row"]].as_py()
        if not hashlib.sha256(text.encode()).hexdigest().startswith(label["sha256"]):
            sys.exit(f"Row {label['row']} is not the one that was labelled.")
        rows.append((text, label["label"]))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    texts, labels = zip(*labelled(arguments.data, arguments.split), strict=True)
    read = DFFSDQCClassifier(default_models().health).run(list(map(Question, texts)))["questions"]
    pairs = [(label, question.health[0][0]) for label, question in zip(labels, read, strict=True)]
    classes = Counter(map(class_of, labels))
    right = Counter(class_of(true) for true, given in pairs if class_of(true) == class_of(given))
    print(f"{len(pairs)} calls. Class accuracy {right.total() / len(pairs):.1%}", end=", ")
    print(f"subclass accuracy {sum(true == given for true, given in pairs) / len(pairs):.1%}", end=", ")
    print(f"commonest class {max(classes.values()) / len(pairs):.1%}")
    print(", ".join(f"{name} {right[name]} of {count}" for name, count in classes.most_common()))
    urgent = Counter((subclasses()[label].urgent, is_urgent(q.health)) for label, q in zip(labels, read, strict=True))
    print(
        f"Emergencies: {urgent[True, True]} flagged, {urgent[True, False]} missed, {urgent[False, True]} false alarms"
    )


if __name__ == "__main__":
    main()

"""Measures agriqa on a split of the needs benchmark. With --peers, the off-the-shelf ones too.

python -m benchmarks.needs $DATA/needs/test --peers
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import pair_confusion_matrix

from benchmarks.splits import read_lines, system_for
from components.hosts import host_named
from components.lexicon import Lexicon
from qa_system import QASystem, Question
from training.scoring import Score, read_queries, score_answers

SCORED_TYPES = {"crop", "animal", "pest", "disease", "chemical"}


def show(name: str, score: Score) -> None:
    print(f"{name:34}{score.queries:8}{score.wrong:7}{score.precision:11.1%}{score.recall:8.1%}{score.f1:8.1%}")


def answers(qa: QASystem, split: Path) -> None:
    queries = read_queries(split / "queries.jsonl")
    replies = list(qa.ask_many(query.question for query in queries))
    print(f"{'answers':34}{'queries':>8}{'wrong':>7}{'precision':>11}{'recall':>8}{'F1':>8}")
    for kind, score in score_answers(queries, (r.answer.id if r.answer else None for r in replies)).items():
        show(f"agriqa: {kind}", score)
    crop_of = {row["id"]: row["crop"] for row in read_lines(split / "questions.jsonl")}
    served = [(query, reply) for query, reply in zip(queries, replies, strict=True) if reply.answer]
    lexicon = qa.engine.store.lexicon
    strays = 0
    for (query, reply), row in zip(
        zip(queries, replies, strict=True), read_lines(split / "queries.jsonl"), strict=True
    ):
        if reply.answer:
            # A farmer's question has no crop label: take its relevant records' crop, else the crop that it names.
            labelled = {crop_of[id_] for id_ in (row["id"], *query.relevant) if id_ in crop_of}
            named = {host for entity in reply.entities for host in lexicon.lineage(entity.concept or "")}
            crop = crop_of[reply.answer.id]
            strays += crop not in labelled if labelled else host_named(crop, lexicon) not in named
    print(f"answers filed under another crop: {strays} of {len(served)}")
    for low, high in ((0.0, 0.75), (0.75, 0.9), (0.9, 1.01)):
        if band := [
            (r.confidence, r.answer.id in q.relevant) for q, r in served if r.answer and low <= r.confidence < high
        ]:
            print("confidence {:.0%}: right {:.0%} of".format(*np.mean(band, axis=0)), len(band))


def entity_f1(qa: QASystem, rows: Sequence[dict[str, Any]], lexicon: Lexicon) -> float:
    """Each question is read alone, so that its offsets are its own."""
    gold = {(at, e["start"], e["end"], e["type"]) for at, row in enumerate(rows) for e in row["entities"]}
    read = (qa.engine.reader.read([Question(row["question"])], lexicon)[0].question for row in rows)
    found = {(at, m.start, m.end, m.type) for at, question in enumerate(read) for m in question.mentions}
    gold, found = ({span for span in spans if span[3] in SCORED_TYPES} for spans in (gold, found))
    return 2 * len(gold & found) / (len(gold) + len(found))


def understanding(qa: QASystem, split: Path) -> None:
    rows = read_lines(split / "questions.jsonl")
    print(f"entity F1: {entity_f1(qa, rows, qa.engine.store.lexicon):.1%}")
    print(f"entity F1 with no lexicon: {entity_f1(qa, rows, Lexicon([])):.1%}")
    clear = [row for row in rows if row["need"] != "vague"]
    replies = qa.ask_many(Question(row["question"], row["crop"]) for row in clear)
    right = [reply.intent.aspect == row["need"].split("/")[0] for row, reply in zip(clear, replies, strict=True)]
    print(f"aspect accuracy: {np.mean(right):.1%}")


def grouping_f1(rows: Sequence[dict[str, Any]], groups: Sequence[str]) -> float:
    clear = [
        (f"{row['crop']}|{row['need']}", group)
        for row, group in zip(rows, groups, strict=True)
        if row["need"] != "vague"
    ]
    (_, wrong), (missed, right) = pair_confusion_matrix(*zip(*clear, strict=True))
    return float(2 * right / (2 * right + wrong + missed))


def duplicates(qa: QASystem, split: Path) -> None:
    groups = [row.group for row in qa.dedup(split / "questions.jsonl")]
    print(f"grouping pairwise F1: {grouping_f1(read_lines(split / 'questions.jsonl'), groups):.1%}")
    right = [qa.compare(pair["a"], pair["b"]).same == bool(pair["same"]) for pair in read_lines(split / "pairs.jsonl")]
    print(f"pair accuracy: {np.mean(right):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", type=Path)
    parser.add_argument("--peers", action="store_true")
    arguments = parser.parse_args()
    with system_for(arguments.split) as qa:
        for measure in (answers, understanding, duplicates):
            measure(qa, arguments.split)
    if arguments.peers:
        from benchmarks.answer_peers import peer_scores, semhash_groups

        for name, score in peer_scores(arguments.split).items():
            show(name, score)
        rows = read_lines(arguments.split / "questions.jsonl")
        for threshold, groups in semhash_groups(rows).items():
            print(f"SemHash's grouping pairwise F1 at {threshold}: {grouping_f1(rows, groups):.1%}")


if __name__ == "__main__":
    main()

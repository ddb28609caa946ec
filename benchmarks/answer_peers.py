"""Two off-the-shelf FAQ pipelines, each with its best threshold in hindsight, and SemHash."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from semhash import SemHash
from sentence_transformers import CrossEncoder, SentenceTransformer
from sklearn.feature_extraction.text import TfidfVectorizer

from qa_system.settings import DEFAULT_ENCODER
from training.scoring import LabelledQuery, Score, read_queries, score_answers

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
RERANKED = 10


def peer_scores(split: Path) -> dict[str, Score]:
    """The peers get the crop as agriqa does: it is joined to the text of a record, and of a query that has one."""
    queries = read_queries(split / "queries.jsonl")
    with (split / "archive.csv").open(encoding="utf-8", newline="") as file:
        records = list(csv.DictReader(file))
    ids = [record["id"] for record in records]
    stored = [f"{record['question']} {record['crop']}".lower() for record in records]
    asked = [f"{query.question.text} {query.question.crop or ''}".strip().lower() for query in queries]
    encoder = SentenceTransformer(DEFAULT_ENCODER, device="cpu")
    cosines = np.asarray(encoder.similarity(encoder.encode(asked), encoder.encode(stored)))
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4)).fit(stored)
    hybrid = cosines + (characters.transform(asked) @ characters.transform(stored).T).toarray()
    shortlist = np.argsort(-hybrid, axis=1)[:, :RERANKED]
    pairs = [(text, stored[at]) for text, row in zip(asked, shortlist, strict=True) for at in row]
    reranked = np.full_like(hybrid, -np.inf)
    np.put_along_axis(
        reranked, shortlist, CrossEncoder(RERANKER, device="cpu").predict(pairs).reshape(shortlist.shape), 1
    )
    return {
        "SBERT and cosine": _best(queries, ids, cosines),
        "plus TF-IDF and a reranker": _best(queries, ids, reranked),
    }


def semhash_groups(rows: Sequence[dict[str, str]]) -> dict[float, list[str]]:
    """Each row's group, at SemHash's default threshold and at others. The crop is joined to the text."""
    texts = [f"{row['question']} {row['crop']}".lower() for row in rows]
    index = SemHash.from_records(texts, model=SentenceTransformer(DEFAULT_ENCODER, device="cpu"))
    groups = {}
    for threshold in (0.9, 0.7, 0.75, 0.8, 0.85, 0.95):
        kept = index.self_deduplicate(threshold).selected_with_duplicates
        leaders = {text: group.record for group in kept for text, _ in group.duplicates}
        groups[threshold] = [leaders.get(text, text) for text in texts]
    return groups


def _best(queries: Sequence[LabelledQuery], ids: Sequence[str], scores: NDArray[np.floating]) -> Score:
    tops = [(ids[row.argmax()], row.max()) for row in scores]
    tried = (score_answers(queries, (id_ if score >= cut else None for id_, score in tops))["all"] for _, cut in tops)
    return max(tried, key=lambda score: score.f1)

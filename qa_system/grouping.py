"""Groups the questions of a file by need, with the matcher that answering uses."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from operator import attrgetter
from pathlib import Path
from sys import intern
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from components.errors import InputError
from components.hosts import host_named, with_hosts
from components.lexicon import Lexicon
from components.matching import Framed, Judgement
from components.models.runtime import side_by_side
from components.question import Floats, Question
from components.record import Record
from components.text import key_of, plain
from indexing.files import ReadOptions, RecordFile, Reject
from indexing.files.writing import write_table, writer_for
from indexing.importer import batched
from qa_system.comparing import Reader

_BATCH = 2_000
_NEAREST = 4
_RECENT = 400
"""Of the leaders that share a key, the first and last this many are compared, which keeps the work linear."""


@dataclass(frozen=True, slots=True)
class Grouped:
    """A row with its group. `matched` is the id of the group's leader, and None for the leader itself."""

    id: str
    group: str
    size: int
    matched: str | None
    score: float | None
    reason: str
    question: str
    crop: str | None


class _Row(NamedTuple):
    """All that is kept of a record, whose answer and other columns would take ten times the memory."""

    id: str
    question: str
    crop: str | None


class _Distinct(NamedTuple):
    """A distinct question and crop, with the places of its rows."""

    framed: Framed
    vector: Floats
    rows: list[int]


def group_file(
    path: Path, options: ReadOptions, output: str | Path | None, reader: Reader, lexicon: Lexicon
) -> list[Grouped]:
    if output is not None:
        writer_for(Path(output))  # an unknown format is refused before the work, not after it
        if Path(output).resolve() == path.resolve():
            raise InputError(f"Writing to {output} would replace the questions. Name another file.")
    grouped = group_rows(RecordFile(path, options, needs_answer=False), reader.for_duplicates(), lexicon)
    if output is not None:
        headers = [field.name for field in fields(Grouped)]
        write_table(Path(output), headers, map(attrgetter(*headers), grouped))
    return grouped


def group_rows(given: Iterable[Record | Reject], reader: Reader, lexicon: Lexicon) -> list[Grouped]:
    """Every member is compared with its group's leader, so no group drifts through a chain of near matches."""
    rows = [
        _Row(row.id, intern(row.question), row.crop and intern(row.crop)) if isinstance(row, Record) else None
        for row in given
    ]
    records = {at: row for at, row in enumerate(rows) if row}
    lexicon = with_hosts(lexicon, {record.crop for record in records.values() if record.crop})
    # The clearest and commonest wording leads, whatever the order of the file.
    distinct = sorted(_read(records, reader, lexicon), key=_clarity)
    leaders = _Leaders(reader, lexicon)
    placed: dict[int, tuple[str, int, Judgement]] = {}
    for item in distinct:
        leader, judgement = leaders.place(item)
        placed |= dict.fromkeys(item.rows, (leaders.ids[leader.rows[0]], leader.rows[0], judgement))
    sizes = Counter(group for group, _, _ in placed.values())
    grouped = []
    for at, row in enumerate(rows):
        if row is None:
            grouped.append(Grouped(str(at + 1), f"row-{at + 1}", 1, None, None, "bad_question", "", None))
            continue
        group, first, (score, reason) = placed[at]
        member = Grouped(
            row.id, group, sizes[group], records[first].id, round(score, 3), reason, row.question, row.crop
        )
        grouped.append(replace(member, matched=None, score=None, reason="leader") if first == at else member)
    return grouped


def _read(records: dict[int, _Row], reader: Reader, lexicon: Lexicon) -> list[_Distinct]:
    places: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, record in records.items():
        places[plain(record.question), host_named(record.crop, lexicon) or ""].append(at)

    def read(keys: list[tuple[str, str]]) -> list[_Distinct]:
        firsts = (records[places[key][0]] for key in keys)
        readings = reader.read([Question(record.question, record.crop) for record in firsts], lexicon)
        return [_Distinct(r.framed, r.vector, places[key]) for key, r in zip(keys, readings, strict=True)]

    distinct = []
    with tqdm(total=len(places), desc="Reading", unit=" questions", delay=1.0) as bar:
        for batch in side_by_side(read, batched(sorted(places), _BATCH)):
            distinct += batch
            bar.update(len(batch))
    return distinct


def _clarity(item: _Distinct) -> tuple[int, float, int, str, str]:
    frame = item.framed.frame
    return len(frame.details), -round(frame.need.probability, 1), -len(item.rows), item.framed.plain, frame.host


class _Leaders:
    def __init__(self, reader: Reader, lexicon: Lexicon) -> None:
        self._reader, self._lexicon = reader, lexicon
        self._by_key: dict[tuple[str, str], list[_Distinct]] = defaultdict(list)
        self._by_words: dict[tuple[str, str], _Distinct] = {}
        self._taken: set[str] = set()
        self.ids: dict[int, str] = {}

    def place(self, item: _Distinct) -> tuple[_Distinct, Judgement]:
        """The leader that the item joins, or the item itself as a new one."""
        frame = item.framed.frame
        itself = Judgement(1.0, "same_words")
        if twin := self._by_words.get((frame.host, item.framed.plain)):
            return twin, itself
        keys = [(frame.host, need.key) for need in frame.needs if not need.vague or frame.details]
        found = [leader for key in keys for leader in _ends(self._by_key.get(key, []))]
        cosines = np.array([leader.vector for leader in found]) @ item.vector if found else np.empty(0)
        judged = [
            (self._reader.judge(item.framed, found[at].framed, float(cosines[at]), self._lexicon), at)
            for at in {*np.argsort(-cosines)[:_NEAREST].tolist(), *range(min(1, len(found)))}
        ]
        if judged and (best := max(judged))[0].same:
            return found[best[1]], best[0]
        self._by_key[frame.host, frame.need.key].append(item)
        self._by_words[frame.host, item.framed.plain] = item
        self.ids[item.rows[0]] = self._new_id(item.framed)
        return item, itself

    def _new_id(self, framed: Framed) -> str:
        """From the need where that tells the group apart, so that it has the same id in another file."""
        frame = framed.frame
        group = f"{key_of(frame.host, frame.need.key, *frame.details):016x}"
        if frame.need.vague or group in self._taken:
            group = f"{key_of(frame.host, framed.plain):016x}"
        self._taken.add(group)
        return f"g{group}"


def _ends(leaders: list[_Distinct]) -> list[_Distinct]:
    return leaders if len(leaders) <= 2 * _RECENT else leaders[:_RECENT] + leaders[-_RECENT:]

"""Homes with an archive and a queue of real calls. They are slow to build, so they are kept, and only copies used."""

import argparse
import random
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from components.text import plain
from indexing.files import RecordFile
from indexing.files.exported import HEADERS, row_of
from indexing.files.writing import write_table
from indexing.importer import batched
from qa_system import QASystem, Question, Record

_LIVE = ("Weather", "Market Information")
_LONGEST, _QUEUED_FROM = 500, 130_000


class Size(NamedTuple):
    name: str
    records: int
    waiting: int


SMALL, LARGE = Size("small", 1_000, 300), Size("large", 100_000, 100_000)


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("archive", type=Path, help="The calls that the homes hold.")
    parser.add_argument("questions", type=Path, help="Other calls, to queue and to ask.")
    parser.add_argument("folder", type=Path, help="Where the homes are kept.")
    return parser


def calls_in(path: Path) -> Iterator[Record]:
    return (row for row in RecordFile(path) if isinstance(row, Record))


def distinct_calls(path: Path) -> Iterator[Record]:
    """Each question once, but for weather and prices, which never wait and are quick to refuse."""
    seen = set()
    for call in calls_in(path):
        key = plain(call.question), call.crop
        if key[0] and len(call.question) <= _LONGEST and call.category not in _LIVE and key not in seen:
            seen.add(key)
            yield call


def unqueued_calls(path: Path, count: int) -> list[Record]:
    """The queue takes the file's first distinct questions, so these are drawn from those that follow."""
    later = list(islice(distinct_calls(path), _QUEUED_FROM, _QUEUED_FROM + max(count, 20_000)))
    return random.Random(0).sample(later, count)


def write_calls(path: Path, calls: Iterator[Record], most: int) -> Path:
    write_table(path, HEADERS, map(row_of, islice(calls, most)))
    return path


def kept_home(arguments: argparse.Namespace, size: Size) -> Path:
    """Built if it is missing, and read again if the default models have changed."""
    home = arguments.folder / size.name
    if not home.exists():
        draft = home.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        with QASystem(draft) as qa, tempfile.TemporaryDirectory() as scratch:
            qa.import_files([write_calls(Path(scratch, "calls.csv"), calls_in(arguments.archive), size.records)])
            _fill_queue(qa, distinct_calls(arguments.questions), size.waiting)
        draft.rename(home)
    with QASystem(home) as qa:
        qa.desk.prepare()
    return home


@contextmanager
def copy_of(home: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        yield shutil.copytree(home, Path(scratch, "home"))


def _fill_queue(qa: QASystem, calls: Iterator[Record], waiting: int) -> None:
    """A large archive answers too many real questions to fill the queue, so those wait for a second opinion."""
    with tqdm(total=waiting, desc="Queueing", unit=" questions") as bar:
        for batch in batched(calls, min(waiting // 10, qa.settings.max_batch)):
            replies = qa.desk.ask_expert_many([Question(call.question, call.crop, call.region) for call in batch])
            bar.update(sum(reply.ticket is not None for reply in replies))
            if bar.n >= waiting:
                return

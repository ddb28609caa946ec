"""Asks a server steadily while commands work on its home, and reports failures and the slowest ask. Linux only.

python -m benchmarks.stalls $DATA/kcc/calls-100k.parquet $DATA/kcc/calls-1m.parquet FOLDER

The home is a copy of the large one of `benchmarks.features`. One client asks the API and another the chat.
"""

import itertools
import json
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
from sqlalchemy import func, select

from benchmarks.homes import LARGE, argument_parser, calls_in, copy_of, kept_home, unqueued_calls, write_calls
from benchmarks.interfaces import Web, client_of, run
from indexing.schema import counters
from indexing.store import open_database
from qa_system import QASystem, Question, Record

_IMPORTED, _LABELLED = 20_000, 300
_PAUSE_SECONDS, _SETTLING_SECONDS, _STALL_SECONDS, _SWAP_SECONDS = 0.1, 3, 1.0, 300


class Watch:
    """Each ask counts for the phase in which it began. A failure is kept as None."""

    def __init__(self) -> None:
        self.phase: str | None = "idle"
        self.asks: defaultdict[str, list[float | None]] = defaultdict(list)
        self.lasted: dict[str, float] = {}

    def ask(self, send: Callable[[Record], object], calls: Sequence[Record]) -> None:
        for call in itertools.cycle(calls):
            if (phase := self.phase) is None:
                return
            started = time.perf_counter()
            try:
                send(call)
                self.asks[phase].append(time.perf_counter() - started)
            except (httpx.HTTPError, RuntimeError) as error:
                print(f"{phase}: {error}", file=sys.stderr)
                self.asks[phase].append(None)
            time.sleep(_PAUSE_SECONDS)

    def during(self, phase: str, work: Callable[[], object]) -> None:
        """The phase goes on a little after the work, while the server takes in what was written."""
        print(phase, file=sys.stderr)
        self.phase, started = phase, time.perf_counter()
        work()
        self.lasted[phase] = time.perf_counter() - started
        time.sleep(_SETTLING_SECONDS)

    def report(self) -> bool:
        print("| Meanwhile | Took, s | Asks | Failed | Median, ms | Slowest, ms |\n|---|---|---|---|---|---|")
        for phase, lasted in self.lasted.items():
            ms = [1_000 * seconds for seconds in self.asks[phase] if seconds is not None] or [0.0]
            counts = f"{len(self.asks[phase]):,} | {self.asks[phase].count(None)}"
            print(f"| {phase} | {lasted:.0f} | {counts} | {statistics.median(ms):,.0f} | {max(ms):,.0f} |")
        return all(seconds is not None and seconds < _STALL_SECONDS for asks in self.asks.values() for seconds in asks)


def write_labels(home: Path, calls: Sequence[Record]) -> Path:
    """Questions with the aspects that the router gives them now: the training is under test, not its result."""
    with QASystem(home) as qa:
        replies = qa.ask_many(Question(call.question) for call in calls)
        rows = [{"text": call.question, "label": r.intent.aspect} for call, r in zip(calls, replies, strict=True)]
    path = home.with_name("labels.jsonl")
    path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    return path


def train(home: Path, labels: Path) -> None:
    trained = json.loads(run(home, "train", "router", "--data", labels, "--epochs", 1, "--json"))
    if not trained["registered"]:
        run(home, "models", "activate", trained["version"])
    await_swap(home)


def await_swap(home: Path) -> None:
    """A server takes a lease on each set of models when it starts to answer with it."""
    leases = select(func.count()).where(counters.c.name.startswith("lease-"))
    with closing(open_database(home)) as database, database.reading() as connection:
        end = time.monotonic() + _SWAP_SECONDS
        while connection.scalar(leases) == 1:
            if time.monotonic() > end:
                raise RuntimeError("The server did not take up the new model.")
            time.sleep(0.2)


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    calls, watch = unqueued_calls(arguments.questions, 5_000), Watch()
    with copy_of(kept_home(arguments, LARGE)) as home:
        more = write_calls(home.with_name("more.csv"), calls_in(arguments.questions), _IMPORTED)
        labels = write_labels(home, calls[:_LABELLED])
        with client_of(home) as client, ThreadPoolExecutor() as pool:
            api, chat = Web(client), Web(client)
            askers = [
                pool.submit(watch.ask, lambda c: api.post("ask", question=c.question, crop=c.crop), calls[::2]),
                pool.submit(watch.ask, lambda c: chat.say(c.question, c.region), calls[1::2]),
            ]
            try:
                watch.during("idle", lambda: time.sleep(_SETTLING_SECONDS))
                watch.during(f"`agriqa import` of {_IMPORTED:,} calls", lambda: run(home, "import", more))
                watch.during("`agriqa ask`", lambda: run(home, "ask", "aphids on my mustard"))
                watch.during("`agriqa status`", lambda: run(home, "status"))
                watch.during("`agriqa train router`, until the server answers with it", lambda: train(home, labels))
            finally:
                watch.phase = None
            for asker in askers:
                asker.result()
    sys.exit(not watch.report())


if __name__ == "__main__":
    main()

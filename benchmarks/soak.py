"""Keeps a server busy with asks and writes, and reports whether its memory grows. Linux only.

python -m benchmarks.soak $DATA/kcc/calls-100k.parquet [--minutes 10] [--home HOME]
"""

import argparse
import itertools
import json
import random
import secrets
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from benchmarks.servers import AGRIQA, resident_mb, served
from components.text import plain
from indexing.files import RecordFile
from qa_system import QASystem, Record

_WRITE_EVERY, _WRITTEN_IDS = 200, 100
_MOST_GROWTH = 0.05


def load(client: httpx.Client, rows: Sequence[Record], seed: int, end: float) -> tuple[Counter[int], float]:
    """The statuses, and the slowest ask. Writes go round a few ids, so that the archive itself does not grow."""
    rng, statuses, slowest = random.Random(seed), Counter[int](), 0.0
    for turn in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(1)):
        row, started = rng.choice(rows), time.monotonic()
        body = {"question": row.question, "crop": row.crop}
        statuses[client.post("/v1/ask", json=body).status_code] += 1
        slowest = max(slowest, time.monotonic() - started)
        if turn % _WRITE_EVERY == 0:
            record = body | {"id": f"soak-{rng.randrange(_WRITTEN_IDS)}", "answer": row.answer}
            statuses[client.post("/v1/records", json=record).status_code] += 1
    return statuses, slowest


def soak(home: Path, rows: Sequence[Record], minutes: float, clients: int) -> dict[str, object]:
    token, memory = secrets.token_hex(), []
    with (
        served([*AGRIQA, "serve", "--port", "0", "--home", str(home)], AGRIQA_TOKEN=token) as (url, pid),
        httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False) as client,
        ThreadPoolExecutor(clients) as pool,
    ):
        client.get("/readyz").raise_for_status()
        end = time.monotonic() + 60 * minutes
        loads = [pool.submit(load, client, rows, seed, end) for seed in range(clients)]
        for _ in range(100):
            time.sleep(0.6 * minutes)
            memory.append(resident_mb(pid))
        results = [future.result() for future in loads]
    tenths = [round(statistics.median(memory[start : start + 10])) for start in range(0, 100, 10)]
    statuses = sum((counted for counted, _ in results), Counter[int]())
    growth = tenths[-1] / tenths[4] - 1  # the first half fills the caches
    return {
        "statuses": statuses,
        "slowest_ask_seconds": round(max(slowest for _, slowest in results), 2),
        "resident_mb_by_tenth": tenths,
        "growth_in_second_half": round(growth, 3),
        "passed": growth < _MOST_GROWTH and set(statuses) == {200},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="Records to import, and questions to ask.")
    parser.add_argument("--home", type=Path, help="A home that holds the file already. It is written to.")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--clients", type=int, default=8)
    options = parser.parse_args()
    rows = [row for row in itertools.islice(RecordFile(options.file), 100_000) if isinstance(row, Record)]
    rows = [row for row in rows if plain(row.question)]  # a call logged as "???" is rightly refused
    with tempfile.TemporaryDirectory() as scratch:
        if options.home is None:
            with QASystem(scratch) as qa:
                qa.import_files([options.file])
        report = soak(options.home or Path(scratch), rows, options.minutes, options.clients)
    print(json.dumps(report))
    sys.exit(not report["passed"])


if __name__ == "__main__":
    main()

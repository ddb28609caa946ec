"""Times agriqa and its peers side by side. Needs the `benchmarks` extra, Linux and an idle machine.

python -m benchmarks.speed $DATA/kcc/calls-100k.parquet $DATA/kcc/calls-1m.parquet

The first file is the archive. The questions are distinct ones from the second, each asked once.
"""

import argparse
import http.client
import json
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from benchmarks.servers import AGRIQA, resident_mb, served
from components.text import plain
from indexing.files import RecordFile
from qa_system import Record, default_models

ASKS, REQUESTS, CLIENTS = 500, 2_400, 16
PEER = [sys.executable, "-m", "benchmarks.speed_peers"]


def rows_of(path: Path, most: int | None = None) -> list[dict[str, str | None]]:
    records = (item for item in islice(RecordFile(path), most) if isinstance(item, Record) and plain(item.question))
    return [{"question": record.question, "answer": record.answer, "crop": record.crop} for record in records]


def distinct_asks(path: Path) -> list[dict[str, str | None]]:
    asks = list({plain(row["question"] or ""): row for row in rows_of(path, 100_000)}.values())
    random.Random(0).shuffle(asks)
    return asks


def seconds(*command: object) -> float:
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - started


def measured(name: str, folder: Path) -> dict[str, float]:
    return json.loads(subprocess.run([*PEER, name, folder], check=True, stdout=subprocess.PIPE).stdout)


def under_load(command: list[str], rows: list[dict[str, str | None]]) -> tuple[float, float]:
    """Asks a second, and the server's memory afterwards."""
    with served(command) as (url, pid):

        def client(share: list[dict[str, str | None]]) -> None:
            connection = http.client.HTTPConnection(url.removeprefix("http://"))
            for row in share:
                body = json.dumps({"question": row["question"], "crop": row["crop"]})
                connection.request("POST", "/v1/ask", body.encode(), {"Content-Type": "application/json"})
                response = connection.getresponse()
                if not response.read() or response.status != 200:
                    raise RuntimeError(f"{url} answered {response.status}")

        client(rows[:CLIENTS])
        started = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            list(pool.map(client, [rows[CLIENTS + at :: CLIENTS] for at in range(CLIENTS)]))
        return (len(rows) - CLIENTS) / (time.perf_counter() - started), resident_mb(pid)


def show(work: str, ours: float, peer: str, theirs: float, more_is_better: bool = False) -> None:
    ratio = ours / theirs if more_is_better else theirs / ours
    print(f"{work:28}{ours:9.1f}   {peer:18}{theirs:9.1f}{ratio:7.1f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("questions", type=Path)
    arguments = parser.parse_args()
    default_models()
    asks = distinct_asks(arguments.questions)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        home = ["--home", str(folder / "home")]
        (folder / "archive.json").write_text(json.dumps(rows_of(arguments.archive)), encoding="utf-8")
        (folder / "asks.json").write_text(json.dumps(asks[:ASKS]), encoding="utf-8")
        imported, stock = seconds(*AGRIQA, "import", arguments.archive, *home), measured("stock_haystack", folder)
        show("import, s", imported, "stock Haystack", stock["import_s"])
        ask = measured("agriqa", folder)["ask_ms"]
        show("median ask, ms", ask, "stock Haystack", stock["ask_ms"])
        show("median ask, ms", ask, "SBERT and FAISS", measured("sbert_faiss", folder)["ask_ms"])
        requests = asks[ASKS : ASKS + REQUESTS]
        ours = under_load([*AGRIQA, "serve", "--port", "0", *home], requests)
        theirs = under_load([*PEER, "faiss_server", name], requests)
        show("HTTP asks a second", ours[0], "SBERT and FAISS", theirs[0], more_is_better=True)
        show("memory while serving, MB", ours[1], "SBERT and FAISS", theirs[1])
        deduplicated = seconds(*AGRIQA, "dedup", arguments.archive, "--json", *home)
        show("dedup, s", deduplicated, "SemHash", measured("semhash", folder)["dedup_s"])
        print(f"agriqa --help: {seconds(*AGRIQA, '--help'):.2f} s")
        print(f"one agriqa ask: {seconds(*AGRIQA, 'ask', 'aphids on my mustard', *home):.1f} s")


if __name__ == "__main__":
    main()

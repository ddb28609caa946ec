"""How time and memory grow with the archive. Needs Linux and an idle machine.

python -m benchmarks.scale $DATA/kcc/calls-100k.parquet $DATA/kcc/calls-1m.parquet

Both archives are asked the same distinct questions, half from each file.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.servers import AGRIQA
from benchmarks.speed import ASKS, REQUESTS, distinct_asks, measured, under_load
from components.text import plain
from qa_system import default_models


def seconds_and_peak_mb(*command: object) -> tuple[float, float]:
    started = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"{command[len(AGRIQA)]} failed.")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def figures(archive: Path, asks: list[dict[str, str | None]]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        home = ["--home", f"{name}/home"]
        Path(name, "asks.json").write_text(json.dumps(asks[:ASKS]), encoding="utf-8")
        found: dict[str, float] = {}
        found["import, s"], found["import, peak MB"] = seconds_and_peak_mb(*AGRIQA, "import", archive, *home)
        found["median ask, ms"] = measured("agriqa", Path(name))["ask_ms"]
        found["one-off ask, s"], _ = seconds_and_peak_mb(*AGRIQA, "ask", "aphids on my mustard", *home)
        serving = under_load([*AGRIQA, "serve", "--port", "0", *home], asks[ASKS : ASKS + REQUESTS])
        found["HTTP asks a second"], found["serving, MB"] = serving
        found["dedup, s"], found["dedup, peak MB"] = seconds_and_peak_mb(*AGRIQA, "dedup", archive, "--json", *home)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("small", type=Path)
    parser.add_argument("large", type=Path)
    arguments = parser.parse_args()
    default_models()
    files = (arguments.small, arguments.large)
    asks = [row for pair in zip(*map(distinct_asks, files), strict=False) for row in pair]
    asks = list({plain(row["question"] or ""): row for row in asks}.values())
    small, large = (figures(file, asks) for file in files)
    for name in small:
        print(f"{name:22}{small[name]:9.1f}{large[name]:9.1f}{large[name] / small[name]:7.2f}x")


if __name__ == "__main__":
    main()

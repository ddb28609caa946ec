"""Times each feature through each interface that offers it, as a Markdown table. Needs Linux and an idle machine.

python -m benchmarks.features $DATA/kcc/calls-100k.parquet $DATA/kcc/calls-1m.parquet FOLDER [--only WORD]

A cell is the median in ms, small / large. The small home has 1,000 calls and 300 waiting questions, the large one
100,000 of each; a batch is 10 or 1,000 questions, and a text 3 or 1,000 answers. Each interface gets its own copy of
the home. A command's time includes starting the process. A page's is that of the request that a click sends.
"""

import datetime
import statistics
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.homes import LARGE, SMALL, argument_parser, copy_of, kept_home, unqueued_calls
from benchmarks.inputs import Inputs, body_of
from benchmarks.interfaces import Web, client_of, run
from qa_system import QASystem

ADVICE = "Remove the affected plants and bury them. Bring a sample to the nearest farm science centre."
DAY = datetime.date(2018, 7, 15)
INTERFACES = {"python": "Python", "command": "Command line", "http": "HTTP", "page": "Pages"}
_REPEATS = 7


class Feature(NamedTuple):
    """A command gives its arguments, and runs once. `once` marks what is slow, or is quick the second time."""

    name: str
    python: Callable[[QASystem, Inputs], object] | None = None
    command: Callable[[Inputs], Sequence[object]] | None = None
    http: Callable[[Web, Inputs], object] | None = None
    page: Callable[[Web, Inputs], object] | None = None
    once: bool = False


def _export(name: str, suffix: str) -> Feature:
    return Feature(
        f"Export as {name}",
        lambda qa, x: qa.export(x.folder / f"out{suffix}"),
        lambda x: ["export", x.folder / f"out{suffix}"],
        once=True,
    )


def _withheld(when: str) -> Feature:
    return Feature(
        f"List the withheld, {when}",
        lambda qa, x: qa.desk.withheld(),
        http=lambda web, x: web.get("withheld"),
        page=lambda web, x: web.desk("withheld"),
        once=True,
    )


def _suggestions(when: str, once: bool) -> Feature:
    return Feature(
        f"Suggestions, {when}",
        lambda qa, x: qa.suggestions.offer("Punjab", date=DAY),
        http=lambda web, x: web.get("suggestions", region="Punjab", date=str(DAY)),
        page=lambda web, x: web.locate("Punjab"),
        once=once,
    )


# In an order in which each leaves the home fit for the next.
FEATURES = (
    Feature("Status", lambda qa, x: qa.status(), lambda x: ["status"], lambda web, x: web.send("GET", "/metrics")),
    Feature("List the imports", lambda qa, x: qa.imports.all(), lambda x: ["imports"]),
    _suggestions("the first after starting", once=True),
    Feature(
        "Suggestions, new region or day",
        lambda qa, x: qa.suggestions.offer(x.call().region, date=x.day()),
        http=lambda web, x: web.get("suggestions", region=x.call().region, date=str(x.day())),
        page=lambda web, x: web.locate(x.call().region),
    ),
    _suggestions("asked before", once=False),
    Feature(
        "Compare",
        lambda qa, x: qa.compare(x.question(), x.question()),
        http=lambda web, x: web.post("compare", a=x.question(), b=x.question()),
    ),
    Feature(
        "Ask a batch",
        lambda qa, x: list(qa.ask_many(x.questions)),
        lambda x: ["ask", "--batch", x.file],
        lambda web, x: web.post("ask/batch", questions=[{"question": q.text, "crop": q.crop} for q in x.questions]),
        once=True,
    ),
    Feature(
        "Extract facts",
        lambda qa, x: qa.facts.extract(x.text),
        lambda x: ["extract", x.text_file],
        lambda web, x: web.post("extract", text=x.text),
        once=True,
    ),
    Feature("A chat turn", page=lambda web, x: web.say(x.question(), x.call().region)),
    Feature(
        "Ask an expert",
        lambda qa, x: qa.desk.ask_expert(x.question()),
        http=lambda web, x: web.post("tickets", question=x.question()),
        page=lambda web, x: web.tap("refer", x.question),
    ),
    Feature(
        "Look up a ticket",
        lambda qa, x: qa.desk.ticket(x.ticket()),
        http=lambda web, x: web.get(f"tickets/{x.ticket()}"),
        page=lambda web, x: web.collect(x.ticket()),
    ),
    Feature(
        "Vote",
        lambda qa, x: qa.desk.vote(x.record(), False, "visitor"),
        http=lambda web, x: web.post("feedback", record=x.record(), helpful=False),
        page=lambda web, x: web.tap("down", x.question),
    ),
    Feature(
        "List the voted down",
        lambda qa, x: qa.desk.voted_down(),
        http=lambda web, x: web.get("feedback"),
        page=lambda web, x: web.desk("voted"),
    ),
    Feature(
        "List records",
        lambda qa, x: qa.desk.records(),
        http=lambda web, x: web.get("records"),
        page=lambda web, x: web.desk("archive"),
    ),
    Feature(
        "Search records",
        lambda qa, x: qa.desk.records(search=x.word()),
        http=lambda web, x: web.get("records", search=x.word()),
        page=lambda web, x: web.desk("archive", "search", search=x.word()),
    ),
    _withheld("the first time"),
    Feature("Print all the withheld", lambda qa, x: deque(qa.withheld(), 0), lambda x: ["withheld"], once=True),
    Feature(
        "Add a record",
        lambda qa, x: qa.add([x.new_record()]),
        http=lambda web, x: web.post("records", **body_of(x.new_record())),
    ),
    Feature(
        "Correct a record",
        lambda qa, x: qa.desk.correct(x.record(), ADVICE),
        http=lambda web, x: web.send("PATCH", f"/v1/records/{x.record()}", json={"answer": ADVICE}),
        page=lambda web, x: web.desk("archive", "correct", x.record(), answer=ADVICE, question=x.question()),
    ),
    Feature(
        "Delete a record",
        lambda qa, x: qa.desk.retire(x.record()),
        http=lambda web, x: web.send("DELETE", f"/v1/records/{x.record()}"),
        page=lambda web, x: web.desk("archive", "retire", x.record()),
    ),
    _withheld("after a change"),
    _suggestions("after a change", once=True),
    Feature(
        "List the queue",
        lambda qa, x: qa.desk.waiting(),
        http=lambda web, x: web.get("queue"),
        page=lambda web, x: web.desk("queue"),
    ),
    Feature(
        "Search the queue",
        lambda qa, x: qa.desk.waiting(search=x.word()),
        http=lambda web, x: web.get("queue", search=x.word()),
        page=lambda web, x: web.desk("queue", "search", search=x.word()),
    ),
    Feature(
        "Find duplicates",
        lambda qa, x: qa.desk.duplicates(x.question()),
        http=lambda web, x: web.post("duplicates", question=x.question()),
    ),
    Feature(
        "Answer a group",
        lambda qa, x: qa.desk.answer(x.group(), ADVICE),
        http=lambda web, x: web.post(f"queue/{x.group()}/answer", answer=ADVICE),
        page=lambda web, x: web.desk("queue", "answer", x.group(), answer=ADVICE),
    ),
    Feature(
        "Open a group",
        lambda qa, x: qa.desk.nearest(x.group()),
        http=lambda web, x: web.get(f"queue/{x.group()}"),
        page=lambda web, x: web.desk("queue", "open", x.group()),
    ),
    Feature(
        "Merge two groups",
        lambda qa, x: qa.desk.merge(x.group(), [x.group()]),
        http=lambda web, x: web.post(f"queue/{x.group()}/merge", groups=[x.group()]),
        page=lambda web, x: web.desk("queue", "merge", x.group(), ticked=x.group()),
    ),
    Feature(
        "Dismiss a group",
        lambda qa, x: qa.desk.dismiss(x.group()),
        http=lambda web, x: web.post(f"queue/{x.group()}/dismiss"),
        page=lambda web, x: web.desk("queue", "dismiss", x.group()),
    ),
    Feature(
        "List the changes",
        lambda qa, x: qa.desk.changes(),
        http=lambda web, x: web.get("changes"),
        page=lambda web, x: web.desk("changes"),
    ),
    Feature(
        "Charts",
        lambda qa, x: qa.desk.figures(),
        http=lambda web, x: web.get("figures"),
        page=lambda web, x: web.desk("charts"),
    ),
    _export("CSV", ".csv"),
    _export("Excel", ".xlsx"),
    Feature("Undo the whole import", lambda qa, x: qa.imports.undo(1), lambda x: ["undo", 1], once=True),
)


def _seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


@contextmanager
def timer_for(interface: str, home: Path, inputs: Inputs) -> Iterator[Callable[[Any], float]]:
    """Opens the home, and gives a function that times one use of a feature."""
    if interface == "python":
        with QASystem(home) as qa:
            qa.desk.prepare()
            yield lambda use: _seconds(use, qa, inputs)
    elif interface == "command":
        yield lambda use: _seconds(run, home, *use(inputs))
    else:
        with client_of(home) as client:
            web = Web(client)
            yield lambda use: (use(web, inputs), web.seconds)[1]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", default="", help="Keep the features whose names have this word.")
    arguments = parser.parse_args()
    features = [feature for feature in FEATURES if arguments.only.lower() in feature.name.lower()]
    calls = unqueued_calls(arguments.questions, 2_000)
    cells: dict[tuple[str, str], list[str]] = {(f.name, interface): [] for f in features for interface in INTERFACES}
    for size in (SMALL, LARGE):
        kept = kept_home(arguments, size)
        for interface in INTERFACES:
            if not (offered := [feature for feature in features if getattr(feature, interface)]):
                continue
            print(f"{size.name}: {INTERFACES[interface]}", file=sys.stderr)
            with copy_of(kept) as home, timer_for(interface, home, Inputs(home, size, calls)) as timed:
                for feature in offered:
                    repeats = 1 if feature.once or interface == "command" else _REPEATS
                    ms = 1_000 * statistics.median(timed(getattr(feature, interface)) for _ in range(repeats))
                    cells[feature.name, interface].append(f"{ms:,.{int(ms < 9.95)}f}")
    print(f"| Feature, ms small / large | {' | '.join(INTERFACES.values())} |\n|{'---|' * (1 + len(INTERFACES))}")
    for feature in features:
        print(f"| {feature.name} | {' | '.join(' / '.join(cells[feature.name, name]) for name in INTERFACES)} |")


if __name__ == "__main__":
    main()

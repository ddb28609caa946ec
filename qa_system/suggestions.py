"""What a farmer may ask next (docs/suggestions.md)."""

import datetime
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from components.errors import AgriqaError, InputError
from components.frame import UNKNOWN
from components.safety import mask
from components.seasons.counts import best, count, in_month, seasonal
from components.seasons.events import NONE, Asker, Events, host_in
from components.seasons.suggester import KIND, History, TiFSASuggester
from components.seasons.wording import wordings
from components.text import plain
from indexing.archive import by_ids
from indexing.events import EventReader
from indexing.store import Store
from qa_system.messages import message
from qa_system.reply import Related

if TYPE_CHECKING:
    from qa_system.system import QASystem

Basis = Literal["model", "season", "region", "archive"]
MOST, MOST_AFTER, MAX_NAME_CHARS = 20, 50, 200
_CANDIDATES, _COUNTED = 60, 1_000
_TITLES = {
    "model": "suggest_season",
    "season": "suggest_season",
    "region": "suggest_common",
    "archive": "suggest_common",
}
_READ_AT_ONCE = 2_000
_FEWEST_ASKERS = 3
"""A word that the lexicon lacks may be someone's name, unless this many users or places asked with it."""


@dataclass(frozen=True, slots=True)
class Suggested:
    """`basis` says what chose the first question: TiFSA, or the counts of a region's month, a region or all."""

    title: str
    basis: Basis
    suggestions: list[Related]


class _State(NamedTuple):
    """An answer's deadline can pass overnight, so what was asked yesterday is asked again."""

    store: Store
    token: str
    reached: int
    day: datetime.date


class _Snapshot:
    """The events at one revision and on one day, with all that is worked out from them."""

    def __init__(self, qa: "QASystem", state: _State, events: Events) -> None:
        self._qa, self._store, self.state, self.events = qa, state.store, state, events
        self.regions = {name: at for at, name in enumerate(events.regions) if name}
        self.offer = lru_cache(maxsize=20_000)(self._offer)
        self.counted = lru_cache(maxsize=500)(self._counted)

    def asker(self, region: str, place: str | None, user: str | None) -> int | None:
        if user and (found := self._askers.get(Asker(user.strip()))) is not None:
            return found
        return self._askers.get(Asker(places=(region, plain(place)))) if place else None

    def items_of(self, ids: Sequence[str]) -> list[int]:
        """The items of those records that are events."""
        if not ids:
            return []
        with self._store.archive.database.reading() as connection:
            stored = by_ids(connection, ids)
        found = (self.events.item[self.events.record == stored[id_].key] for id_ in ids if id_ in stored)
        return [int(items[0]) for items in found if len(items)]

    @cached_property
    def _askers(self) -> dict[Asker, int]:
        """A place goes by its region and its own name. Of two with one name, the one with more events has it."""
        named = ((at, self.events.askers[at]) for at in np.argsort(np.diff(self.events.first), kind="stable"))
        return {Asker(user, places[:1] + places[-1:]): int(at) for at, (user, places) in named}

    def _counted(self, region: int, day: int) -> list[tuple[str, Basis]]:
        """The fallback: what the region asked in that month, then in any month, then what all asked."""
        events = self.events
        ranked: dict[str, Basis] = {}
        for where in dict.fromkeys((region, NONE)):
            month = count(events, in_month(events, events.before(day + 1, where), day))
            for at in best(seasonal(events, where, day, day + 1), _COUNTED):
                basis: Basis = "archive" if where == NONE else "season" if month[at] else "region"
                ranked.setdefault(events.items[at], basis)
        return list(ranked.items())

    def _offer(self, item: str, language: str) -> Related | None:
        """Asking is the one sure way to know that a question gets an answer."""
        events = self.events
        common = UNKNOWN in item and len(set(events.asker[events.item == events.items.index(item)])) >= _FEWEST_ASKERS
        for text in wordings(item, language, self._store.lexicon, unknown=common):
            if mask(text) == text and (answer := self._qa.ask(text).answer):
                return Related(answer.id, text, None)
        return None


class Suggestions:
    """`qa.suggestions`. Safe to share between threads.

    >>> qa.suggestions.offer("Rajasthan", date=datetime.date(2017, 1, 10)).suggestions[0].question
    'How to control aphid in mustard?'
    """

    def __init__(self, qa: "QASystem") -> None:
        self._qa = qa
        self._reading = threading.Lock()
        self._readers: dict[object, EventReader] = {}
        self._latest: _Snapshot | None = None
        self._serving = False
        self._background: threading.Thread | None = None
        self._suggester = lru_cache(maxsize=1)(_suggester)

    def offer(
        self,
        region: str | None = None,
        *,
        after: Sequence[str] = (),
        place: str | None = None,
        user: str | None = None,
        date: datetime.date | None = None,
        language: str = "en",
        limit: int = 5,
    ) -> Suggested:
        """Questions that each get an answer. `after` holds the ids of the answers just given, oldest first.

        `user`, else `place`, names a history in the archive. `date` is today unless given.
        """
        if not 1 <= limit <= MOST or len(after) > MOST_AFTER:
            raise InputError(f"Ask for 1 to {MOST} suggestions, after {MOST_AFTER} answers or fewer.")
        if max(len(name or "") for name in (region, place, user)) > MAX_NAME_CHARS:
            raise InputError(f"The region, place or user is too long. Give {MAX_NAME_CHARS} characters or fewer.")
        now, name = self._snapshot(), plain(region or "")
        events, day = now.events, (date or datetime.date.today()).toordinal()
        asker, recent = now.asker(name, place, user), now.items_of(after)
        past = events.history(asker, day) if asker is not None else np.empty(0, np.int64)
        home, area = (int(events.region[past[-1]]), int(events.area[past[-1]])) if len(past) else (NONE, NONE)
        where = now.regions.get(name, NONE) if name else home
        items, days = events.item[past].tolist() + recent, events.day[past].tolist() + [day] * len(recent)
        ranked = self._ranked(
            now, History(tuple(items), tuple(days), day, where, area if where == home else NONE), recent
        )
        offers = list(islice(_distinct(now, ranked, recent, after, language), limit))
        basis = offers[0][1] if offers else "archive"
        if after:
            return Suggested(message("suggest_next", language), basis, [offer for offer, _ in offers])
        # A short list is not filled up with questions of which its title would be untrue.
        fitting = [offer for offer, other in offers if _TITLES[other] == _TITLES[basis]]
        return Suggested(message(_TITLES[basis], language), basis, fitting)

    def prepare(self) -> None:
        """For a server: read the archive now, and later any large change in the background, so no visitor waits."""
        self.offer()
        self._serving = True

    def events(self) -> Events:
        """The archive as `TiFSASuggester` takes it. The first call reads all of it, and later ones what has changed."""
        return self._read().events

    def _ranked(self, now: _Snapshot, history: History, recent: Sequence[int]) -> Iterator[tuple[str, Basis]]:
        if history.items and (folder := self._qa.models.active(KIND)):
            yield from ((item, "model") for item in self._suggester(folder).run(now.events, history)["items"])
        counted = now.counted(history.region, history.day)
        if recent and (host := host_in(now.events.items[recent[-1]])):
            yield from ((item, basis) for item, basis in counted if host_in(item) == host)
        yield from counted

    def _snapshot(self) -> _Snapshot:
        latest, state = self._latest, self._state()
        if not (self._serving and latest):
            return self._read()
        if latest.state[:2] == state[:2] and state.reached - latest.state.reached <= _READ_AT_ONCE:
            return self._read()
        if not (self._background and self._background.is_alive()):
            self._background = threading.Thread(target=self._read_quietly, name="agriqa-suggestions", daemon=True)
            self._background.start()
        return latest

    def _state(self) -> _State:
        store = self._qa.ready().store
        edition = store.edition
        return _State(store, edition.token, edition.reached, datetime.date.today())

    def _read(self) -> _Snapshot:
        with self._reading:
            state = self._state()
            if self._latest is None or self._latest.state != state:
                reader = self._readers.get(state[:2]) or EventReader(state.store)
                self._readers = {state[:2]: reader}
                self._latest = _Snapshot(self._qa, state, reader.read(state.reached))
            return self._latest

    def _read_quietly(self) -> None:
        with suppress(AgriqaError):  # asks meet the same fault, and report it
            self._read()


def _suggester(folder: Path) -> TiFSASuggester:
    return TiFSASuggester(str(folder), _CANDIDATES)


def _distinct(
    now: _Snapshot, ranked: Iterator[tuple[str, Basis]], recent: Sequence[int], after: Sequence[str], language: str
) -> Iterator[tuple[Related, Basis]]:
    """Leaves out what was just answered, and stops early in an archive where little can be offered."""
    tried, answers = {now.events.items[at] for at in recent}, set(after)
    for item, basis in islice(ranked, 3 * _CANDIDATES):
        if item not in tried and (offer := now.offer(item, language)) and offer.id not in answers:
            answers.add(offer.id)
            yield offer, basis
        tried.add(item)

"""The answers that are stored but not served."""

import datetime
import threading
from collections import defaultdict

from indexing import gate
from indexing.store import Store

_GRAVEST = ("banned_pesticide", "unusual_dose", "past_deadline")
ByReason = dict[str, list[gate.Withheld]]


class Withholding:
    """Screening a whole archive takes seconds, so until the rules or the day change, only changed records are."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rules: object = None
        self._reached = 0
        self._lists: ByReason = {}

    def by_reason(self, store: Store) -> ByReason:
        """The dangerous reasons first, each with its records from the oldest."""
        with self._lock:
            edition = store.catalogue.edition()
            rules = (edition.token, store.edition.norms, datetime.date.today())
            if rules != self._rules:
                self._rules, self._reached, self._lists = rules, 0, {}
            if edition.reached != self._reached:
                self._lists, self._reached = self._updated(store), edition.reached
            return self._lists

    def _updated(self, store: Store) -> ByReason:
        lists: ByReason = defaultdict(list, {reason: [] for reason in _GRAVEST})
        for item in gate.withheld(store, self._reached):
            lists[item.reason].append(item)
        # Read second, so that a record that is written meanwhile cannot be listed twice.
        changed = store.archive.changed(self._reached) if self._lists else set()
        for reason, items in self._lists.items():
            lists[reason] += [item for item in items if item.record not in changed]
        order = (*_GRAVEST, *sorted(lists.keys() - _GRAVEST))
        return {reason: sorted(lists[reason]) for reason in order if lists[reason]}

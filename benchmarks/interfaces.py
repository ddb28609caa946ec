"""The command line, the API and the pages, used from outside as their users do."""

import re
import secrets
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from benchmarks.servers import AGRIQA, served


@contextmanager
def client_of(home: Path) -> Iterator[httpx.Client]:
    """A client of a new server on this home, with the token and logged in to the desk."""
    token = secrets.token_hex()
    with (
        served([*AGRIQA, "serve", "--port", "0", "--home", str(home)], AGRIQA_TOKEN=token) as (url, _),
        httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False) as client,
    ):
        client.get("/readyz").raise_for_status()
        client.post("/desk/login", data={"name": "Asha", "token": token})
        yield client


def run(home: Path, *arguments: object) -> str:
    done = subprocess.run([*AGRIQA, *map(str, arguments), "--home", str(home)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"agriqa {arguments[0]} failed: {done.stderr[-1_000:]}")
    return done.stdout


class Web:
    """Sends what the API's clients and the pages send. `seconds` is the time of the last request."""

    def __init__(self, client: httpx.Client) -> None:
        self._client, self.seconds = client, 0.0
        self._visit, self._session = self._new_visit(), secrets.token_hex()

    def send(self, method: str, path: str, **options: Any) -> Any:
        started = time.perf_counter()
        response = self._client.request(method, path, **options).raise_for_status()
        self.seconds = time.perf_counter() - started
        return response.json() if "json" in response.headers.get("content-type", "") and response.content else None

    def get(self, route: str, **params: Any) -> Any:
        return self.send("GET", f"/v1/{route}", params=params)

    def post(self, route: str, **body: Any) -> Any:
        return self.send("POST", f"/v1/{route}", json=body)

    def desk(self, tab: str, act: str | None = None, id_: object = None, **fields: object) -> str:
        """A click in a tab that was just opened."""
        action = {"act": act, "id": id_, "fields": {name: [value] for name, value in fields.items()}}
        self._session = secrets.token_hex()
        return self._event(f"/desk/gradio_api/run/{tab}", [None], action)

    def say(self, text: str, region: str | None) -> str:
        return self._event("/gradio_api/run/say", [self._visit, "en", region, text, ""])

    def locate(self, region: str | None) -> str:
        return self._event("/gradio_api/run/locate", [self._new_visit(), "en", region])

    def collect(self, ticket: str) -> str:
        return self._event("/gradio_api/run/collect", ["en", ticket])

    def tap(self, act: str, question: Callable[[], str]) -> str:
        """Asks until a reply has this button, and taps it."""
        turns: list[str] = []
        while not turns:
            self._visit = self._new_visit()
            turns = re.findall(rf'data-act="{act}" data-turn="(\w+)"', self.say(question(), None))
        return self._event("/gradio_api/run/tap", [self._visit, "en", None], {"act": act, "turn": turns[0]})

    def _event(self, path: str, data: list[Any], action: dict[str, Any] | None = None) -> str:
        body = {"data": data, "session_hash": self._session, "event_data": action or {}}
        html = str(self.send("POST", path, json=body)["data"][0])
        if problem := re.search(r'class="note bad[^>]*>(?!Withheld)([^<]+)', html):
            raise RuntimeError(f"{path} failed: {problem[1]}")
        return html

    @staticmethod
    def _new_visit() -> str:
        return f"{secrets.token_hex()} {secrets.token_hex()}"

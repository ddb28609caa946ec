"""What farmers read, in their language."""

from functools import cache
from pathlib import Path

from components.tables import read_table


@cache
def _messages() -> dict[str, dict[str, str]]:
    return {row["code"]: row for row in read_table(Path(__file__).parent / "messages.tsv", required=("code", "en"))}


def message(code: str, language: str, **values: object) -> str:
    row = _messages()[code]
    return (row.get(language) or row["en"]).format(**values)


def with_vet(text: str, language: str, urgent: bool) -> str:
    return f"{message('call_a_vet', language)} {text}" if urgent else text

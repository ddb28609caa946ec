"""Commands that ask."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qa_system import InputError
from ui.cli.options import (
    ColumnOption,
    CountryOption,
    EncodingOption,
    HomeOption,
    JsonOption,
    open_system,
    read_options,
    say,
    say_json,
)

if TYPE_CHECKING:
    from qa_system import Reply

app = typer.Typer()


@app.command()
def ask(
    text: Annotated[list[str] | None, typer.Argument(help="The question.", metavar="TEXT")] = None,
    crop: Annotated[str | None, typer.Option(help="Used where the question names no crop or animal.")] = None,
    region: Annotated[str | None, typer.Option(help="Answers from this region are preferred.")] = None,
    audio: Annotated[Path | None, typer.Option(help="A recording of the question.")] = None,
    photo: Annotated[Path | None, typer.Option(help="A photo of the problem, for a trained photo model.")] = None,
    batch: Annotated[Path | None, typer.Option(help="A file of questions. Prints one JSON reply a line.")] = None,
    column: ColumnOption = None,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
    country: CountryOption = None,
    home: HomeOption = None,
) -> None:
    """Ask a question, or a file of them."""
    if batch and (text or audio or photo):
        raise InputError("Give a question or --batch, not both.")
    with open_system(home, country=country) as qa:
        if batch:
            for reply in qa.ask_file(batch, read_options(column, encoding), crop, region):
                say_json(reply.to_dict())
            return
        typed = " ".join(text or ())
        heard = qa.media.ask(typed, crop, region, audio=audio, photo=photo) if audio or photo else None
        reply = heard or qa.ask(typed, crop, region)
    if as_json:
        say_json(reply.to_dict())
    else:
        if heard and heard.transcript:
            say(f"Heard: {heard.transcript}")
        if heard and heard.answer and heard.note:
            say(heard.note)
        say(_as_text(reply))


def _as_text(reply: "Reply") -> str:
    if answer := reply.answer:
        origin = ", ".join(filter(None, (answer.source, answer.region, answer.date)))
        first, later = answer.cautions[: reply.urgent], answer.cautions[reply.urgent :]
        lines = [*first, answer.text, "", *(f"Caution: {caution}" for caution in later)]
        lines += [f"Matched: {answer.question} (confidence {reply.confidence:.0%})", f"Source: {origin or answer.id}"]
        if answer.considered > 1:
            lines.append(f"Agreement: {answer.agreeing} of {answer.considered} past answers")
        return "\n".join(lines)
    related = [f"  {item.question}" for item in reply.related]
    return "\n".join([reply.message, *(f"  {c}" for c in reply.choices), *(["Related:", *related] if related else [])])


@app.command()
def evaluate(
    file: Annotated[Path, typer.Argument(help="Questions, each with the ids of the records that answer it.")],
    as_json: JsonOption = False,
    country: CountryOption = None,
    home: HomeOption = None,
) -> None:
    """Score a file of labelled questions against the archive."""
    with open_system(home, country=country) as qa:
        scores = qa.evaluate(file)
    if as_json:
        say_json({kind: score.to_dict() for kind, score in scores.items()})
        return
    say(f"{'kind':18}{'queries':>8}{'answered':>9}{'wrong':>7}{'precision':>11}{'recall':>8}{'F1':>8}")
    for kind, s in scores.items():
        say(f"{kind:18}{s.queries:8}{s.answered:9}{s.wrong:7}{s.precision:11.1%}{s.recall:8.1%}{s.f1:8.1%}")

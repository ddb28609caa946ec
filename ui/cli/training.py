"""Commands that train models and manage their versions."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from qa_system import InputError
from ui.cli.options import HomeOption, JsonOption, open_system, say, say_json

if TYPE_CHECKING:
    from qa_system.models import Trained

app = typer.Typer()
models = typer.Typer(rich_markup_mode=None)
app.add_typer(models, name="models")
Version = Annotated[str, typer.Argument(help="A version, as `agriqa models` lists it.")]


@app.command()
def train(
    model: Annotated[str | None, typer.Argument(help="The kind of model, such as router.")] = None,
    data: Annotated[Path | None, typer.Option(help="A labelled file, or a folder with train, dev and test.")] = None,
    finetune: Annotated[bool, typer.Option("--finetune", help="Train the encoder too.")] = False,
    encoder: Annotated[str | None, typer.Option(help="A Hugging Face encoder, by name or folder.")] = None,
    layers: Annotated[int | None, typer.Option(help="Keep only the encoder's first so many layers.")] = None,
    freeze: Annotated[int, typer.Option(help="With --finetune, leave the first so many layers as they are.")] = 0,
    epochs: Annotated[int | None, typer.Option(help="The most epochs.")] = None,
    batch_size: Annotated[int | None, typer.Option(help="Examples in a step.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="With --finetune, the encoder's.")] = None,
    held_back: Annotated[int | None, typer.Option(help="How many rows to choose by; the rest of dev trains.")] = None,
    ablations: Annotated[bool, typer.Option("--ablations", help="Also train the model with parts left out.")] = False,
    extra: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting of this kind of model.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Seeds the first weights and the order of examples.")] = 0,
    device: Annotated[str | None, typer.Option(help="cpu, cuda or cuda:N; by default, a GPU if there is one.")] = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Adapt the models to the archive, or train MODEL on labelled --data.

    The result becomes active only if it does no worse than the model in use. After an interrupt, the same command
    resumes.
    """
    from qa_system import TrainOptions

    if bad := [pair for pair in extra or () if "=" not in pair]:
        raise InputError(f"--set {bad[0]} gives no value. Write it as in --set mlm_epochs=0.")
    extras = dict(pair.split("=", 1) for pair in extra or ())
    options = TrainOptions(
        finetune, encoder, layers, freeze, epochs, batch_size, learning_rate, held_back, ablations, seed, device, extras
    )
    if data and not model:
        raise InputError("Name the model that --data is for, as in `agriqa train router --data labelled.csv`.")
    with open_system(home) as qa:
        trained = qa.models.train(model, data, options) if model else qa.models.adapt(options)
    if as_json:
        say_json(trained.to_dict())
    else:
        _summarise(trained)


def _summarise(trained: "Trained") -> None:
    card, scores = trained.card, trained.card.scores
    plain = {card.version: scores["score"], **scores["baselines"], **scores["ablations"]}
    table = scores.get("table") or {name: {scores["metric"]: score} for name, score in plain.items()}
    say(f"Test {' and '.join(table[card.version])}:")
    for name, figures in table.items():
        say("".join(f"  {figure:6.1%}" for figure in figures.values()) + f"  {name}")
    say(scores["verdict"])
    if not trained.registered:
        say(f"Not activated. To use it all the same: agriqa models activate {' '.join(trained.versions)}")
    elif card.purpose:
        say(f"Active as a component, from {trained.folder}. Answering keeps its own {card.kind} model.")
    else:
        say("Active. To undo that: agriqa models rollback")
    say(f"Report: {trained.to_dict()['report']}")


@models.callback(invoke_without_command=True)
def _models(context: typer.Context, as_json: JsonOption = False, home: HomeOption = None) -> None:
    """List, show, activate, roll back, add and remove trained models."""
    context.obj = home
    if context.invoked_subcommand is None:
        list_(context, as_json)


def _open(context: typer.Context, home: Path | None) -> Any:
    """--home may stand before the subcommand or after it."""
    return open_system(home or context.obj)


@models.command("list")
def list_(context: typer.Context, as_json: JsonOption = False, home: HomeOption = None) -> None:
    """List the versions. A star marks the active ones."""
    with _open(context, home) as qa:
        versions = qa.models.versions()
    if as_json:
        say_json([asdict(card) | {"active": active} for card, active in versions])
        return
    for card, active in versions:
        score = f"{card.scores['metric']} {card.scores['score']:.1%}" if "score" in card.scores else ""
        use = f"component {card.purpose}" if card.purpose else "answering"
        cells = f"{card.version:22}{card.created[:16]:18}{use:18}{score:20}{card.data.get('source', '')}"
        say(f"{'*' if active else ' '} {cells}")
    if not versions:
        say("The default models are in use. `agriqa train` adapts them to your archive.")


@models.command()
def show(context: typer.Context, version: Version, as_json: JsonOption = False, home: HomeOption = None) -> None:
    """Show a version's card: its data, settings and scores."""
    with _open(context, home) as qa:
        folder = qa.models.registry.path(version)
        card = next(asdict(card) for card, _ in qa.models.versions() if card.version == version)
    say(json.dumps(card | {"folder": str(folder)}, ensure_ascii=False, indent=None if as_json else 2))


@models.command()
def activate(
    context: typer.Context,
    versions: Annotated[list[str], typer.Argument(help="Versions, or 'defaults' for the default models.")],
    home: HomeOption = None,
) -> None:
    """Use these versions, whatever their scores. A running server follows."""
    with _open(context, home) as qa:
        qa.models.activate(*versions)
    say(f"Active: {', '.join(versions)}.")


@models.command()
def rollback(
    context: typer.Context,
    model: Annotated[str | None, typer.Argument(help="Only this kind of model.")] = None,
    home: HomeOption = None,
) -> None:
    """Undo the last activation."""
    with _open(context, home) as qa:
        for slot, version in qa.models.rollback(model).items():
            say(f"{slot}: {version or 'no trained model is active'}")


@models.command()
def add(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="A model's folder, from another home or machine.")],
    home: HomeOption = None,
) -> None:
    """Take in a model that was trained elsewhere."""
    with _open(context, home) as qa:
        version = qa.models.add(folder).version
    say(f"Added {version}. To use it: agriqa models activate {version}")


@models.command()
def remove(context: typer.Context, version: Version, home: HomeOption = None) -> None:
    """Delete a version that is not active."""
    with _open(context, home) as qa:
        qa.models.registry.remove(version)
    say(f"Removed {version}.")

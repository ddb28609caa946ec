"""Labelled questions on animal health, from the templates beside this file."""

from itertools import cycle, islice
from pathlib import Path

from components.frame import NO_ASPECT
from components.lexicon import Lexicon
from components.question import Tokens
from components.tables import read_table, split_cell
from training.generator import Generator, Template, read_templates
from training.labelled import Text

_HERE = Path(__file__).parent


def read_health_templates() -> list[dict[str, str]]:
    paths = sorted((_HERE / "examples").glob("*.tsv"))
    own = [row for path in paths for row in read_table(path, ("label", "language", "text"))]
    rules = {rule["aspect"]: rule for rule in read_table(_HERE / "borrowed.tsv", ("aspect", "label", "except"))}
    return own + [
        {"label": rule["label"], "language": template.language, "text": template.text}
        for template in read_templates()
        if (rule := rules.get(template.aspect)) and (template.topic or "-") not in split_cell(rule["except"])
    ]


def health_examples(lexicon: Lexicon, count: int, seed: int) -> tuple[list[Text], list[Tokens]]:
    """The rows, and their tokens with some names hidden from the hints."""
    generator, templates = Generator(lexicon, seed), read_health_templates()
    generator.rng.shuffle(templates)
    chosen = list(islice(cycle(templates), count))
    # With no aspect, the generator adds greetings and places, but no plea for a remedy that would change the label.
    examples = [generator.example(Template(NO_ASPECT, "", row["language"], row["text"])) for row in chosen]
    return [Text(e.text, row["label"]) for e, row in zip(examples, chosen, strict=True)], [e.tokens for e in examples]

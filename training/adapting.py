"""`agriqa train`: adapts the embedder, the extractor and the router to an archive, with no labelling."""

import random
import shutil
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from components.errors import InputError
from components.matching import calibration_for
from components.models.card import Card
from components.pipelines import Models
from components.question import Question
from training.archive_rows import Asked
from training.backbones import Frozen
from training.checks import ArchiveCheck, GeneralCheck
from training.continuing import Continuation, rehearsal
from training.folders import ENCODER_FOLDER, bring_encoder, encoder_of
from training.generator import Example
from training.metrics import Evaluation, score_pairs
from training.options import TrainOptions
from training.report import write_report
from training.run import Home, Run, progress
from training.splits import split
from training.trainer import Verdict, new_card, open_run
from training.weak import idle_terms, weak_examples

KINDS = ("embedder", "extractor", "router")
FEWEST_QUESTIONS = 50
_CHUNK = 2_000
_STEPS = (-0.1, -0.075, -0.05, -0.025, 0.025, 0.05, 0.075, 0.1)


def adapt(rows: Sequence[Asked], home: Home, options: TrainOptions, threshold: float | None) -> list[Card]:
    """Add a version of each kind, the router last. `threshold` is the one in use, if that is not the shipped one."""
    started = time.monotonic()
    _check(rows, options)
    with open_run(home, options, options.extras_over({}), "archive", repr(rows)) as run:
        data = split(rows, [], [], "The archive", options.held_back)
        examples, idle = label(data.train, run)
        facts = {"source": "the archive", **data.counts(), "weakly_labelled": len(examples), "idle_words": len(idle)}
        examples += rehearsal(home, len(examples))
        backbone = Frozen(run, run.shared_encoder)
        samples = backbone.samples([example.tokens for example in examples])
        folders, curves = {kind: run.draft() for kind in KINDS}, {}
        for kind, folder in folders.items():
            model = Continuation(Path(getattr(home.defaults(), kind)), backbone)
            curves[kind] = model.fit(examples, samples)
            model.export(new_card(kind, run, facts), folder, sorted(idle))
        del samples
        print("Measuring the exported models.", file=sys.stderr)
        old, old_threshold = home.serving(), calibration_for(threshold).threshold
        new = replace(old, **{kind: str(folder) for kind, folder in folders.items()})
        new_threshold, verdict = _judge(ArchiveCheck(home, data.dev), old, old_threshold, new, home)
        check = ArchiveCheck(home, data.test)
        test = _f1(check, check.confidences(new), new_threshold)
        scores = {
            "metric": "pair F1",
            "score": test.score,
            "baselines": {"the models before": _f1(check, check.confidences(old), old_threshold).score},
            "ablations": {},
            "threshold": new_threshold,
            "passed": verdict.passed,
            "verdict": verdict.reason,
            "seconds": round(time.monotonic() - started),
        }
        cards = {kind: Card.read(folder) for kind, folder in folders.items()}
        calibration = {"threshold": new_threshold, "models": {kind: card.version for kind, card in cards.items()}}
        for kind, card in cards.items():
            settings = card.settings | {"calibration": calibration}
            cards[kind] = replace(card, settings=settings, scores=scores | {"curve": asdict(curves[kind])})
            cards[kind].write(folders[kind])
            write_report(folders[kind], cards[kind], test, curves[kind])
        kept = [] if home.registry.active("health") else [_copy_health(run)]
        for folder in folders.values():
            home.registry.keep(folder)
    return [*kept, *cards.values()]


def _copy_health(run: Run) -> Card:
    """An archive teaches it nothing, but with a copy of it the home answers without the cache of default models."""
    source, folder = Path(run.home.defaults().health), run.draft()
    old, new = Card.read(source), new_card("health", run, {})
    shutil.copytree(source, folder, dirs_exist_ok=True)
    bring_encoder(encoder_of(source), folder)
    card = replace(old, version=new.version, created=new.created, encoder=ENCODER_FOLDER)
    card.write(folder)
    run.home.registry.keep(folder)
    return card


def label(rows: Sequence[Asked], run: Run) -> tuple[list[Example], set[str]]:
    """Weakly labelled examples, and the archive's idle words."""
    questions: list[Question] = []
    with progress(f"Reading {len(rows):,} questions") as advance:
        for start in range(0, len(rows), _CHUNK):
            chunk = [Question(row.text, row.crop) for row in rows[start : start + _CHUNK]]
            questions += [question for question, *_ in run.home.read(run.home.defaults(), chunk)]
            advance(len(chunk) / len(rows))
    idle = idle_terms(questions)
    return list(weak_examples(rows, questions, idle, random.Random(run.options.seed))), idle


def _check(rows: Sequence[Asked], options: TrainOptions) -> None:
    if options.finetune or options.encoder or options.layers or options.ablations:
        raise InputError("--finetune, --encoder, --layers and --ablations need a model and its --data.")
    if len(rows) < FEWEST_QUESTIONS:
        raise InputError(
            f"The archive has {len(rows)} distinct questions of its own, and training needs {FEWEST_QUESTIONS}. "
            "Import more with `agriqa import`."
        )


def _judge(check: ArchiveCheck, old: Models, old_threshold: float, new: Models, home: Home) -> tuple[float, Verdict]:
    before, confidences = _f1(check, check.confidences(old), old_threshold), check.confidences(new)
    threshold = calibration_for().threshold
    after = _f1(check, confidences, threshold)
    # The labels are noisy, so the threshold moves only for a gain beyond noise, and never at the cost of precision.
    moved = {round(threshold + step, 3): _f1(check, confidences, threshold + step) for step in _STEPS}
    least = after.score + after.noise, before.others["precision"]
    better = {at: s for at, s in moved.items() if s.score > least[0] and s.others["precision"] >= least[1]}
    if better:
        threshold = min(better, key=lambda at: abs(at - threshold))
        after = better[threshold]
    figures = f"Held-back pair F1 is {after.score:.1%}, against {before.score:.1%} for the models in use"
    if harm := GeneralCheck(home, old).harm(new):
        return threshold, Verdict(False, f"{figures}, but {harm}.")
    return threshold, Verdict(after.score >= before.score, f"{figures}.")


def _f1(check: ArchiveCheck, confidences: Sequence[float], threshold: float) -> Evaluation:
    """F1 of finding the same pairs: most pairs differ, so accuracy would say little."""
    if not any(pair.same for pair in check.pairs):
        return Evaluation(0.0, 0, others={"precision": 0.0, "recall": 0.0})
    scored = score_pairs(check.pairs, confidences, threshold)
    same = scored.classes["same"]
    others = {"precision": same.precision, "recall": same.recall}
    return replace(scored, score=same.f1, count=same.examples, others=others)

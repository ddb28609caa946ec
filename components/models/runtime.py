"""ONNX sessions, and batches that need no padding."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from components.errors import ModelError

A = TypeVar("A")
T = TypeVar("T")
_WORDS_PER_BATCH = 512
_WORTH_THREADS = 32


def open_session(path: Path) -> Any:
    """One thread a run: short questions gain more from running side by side than from sharing a run."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        # The fused residual and layer norm is not vectorised, and takes several times as long as the two apart.
        return onnxruntime.InferenceSession(
            str(path), options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
    except Exception as error:  # onnxruntime's errors share no base class
        raise ModelError(f"Cannot load {path}. Delete its folder to have the model fitted again.") from error


def side_by_side(run: Callable[[A], T], items: Iterable[A]) -> Iterator[T]:
    """`map`, two items at a time, so that one's Python runs while the other's networks do. Results are in order."""
    with ThreadPoolExecutor(2) as pool:
        running: deque[Future[T]] = deque()
        for item in items:
            running.append(pool.submit(run, item))
            if len(running) == 2:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def equal_length_batches(lengths: Iterable[int], budget: int = _WORDS_PER_BATCH) -> list[list[int]]:
    """Group places by length, with about `budget` tokens in a group."""
    by_length: dict[int, list[int]] = defaultdict(list)
    for at, length in enumerate(lengths):
        by_length[length].append(at)
    return [
        places[start : start + size]
        for length, places in by_length.items()
        for size in [max(1, budget // max(1, length))]
        for start in range(0, len(places), size)
    ]


def map_batches(run: Callable[[list[int]], Iterable[T]], lengths: Sequence[int]) -> list[T]:
    """Call `run` on batches of places of equal length, on every core, and return the results in order."""
    batches = equal_length_batches(lengths)
    if len(lengths) < _WORTH_THREADS:
        outputs = list(map(run, batches))
    else:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outputs = list(pool.map(run, batches))
    placed = {
        at: item for batch, output in zip(batches, outputs, strict=True) for at, item in zip(batch, output, strict=True)
    }
    return [placed[at] for at in range(len(lengths))]

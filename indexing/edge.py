"""The question index on Qdrant Edge, in process."""

import atexit
import itertools
import json
import shutil
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import qdrant_edge as edge
from filelock import FileLock, Timeout

from components.errors import StorageError
from components.question import Floats
from indexing.catalogue import Point
from indexing.index import INDEXED_FIELDS, RETURNED_FIELDS, Candidate, Facet, candidate_of, payload_of

_POINTS_A_CALL = 500
"""Edge holds the GIL, so a longer call would keep asks waiting."""
_SPARE_BYTES, _BYTES_A_POINT = 100_000_000, 8_000


class EdgeIndex:
    """Only one process can open a shard, so each takes the first free copy under `folder` and catches it up.

    Edge maps its files into memory, and a damaged one can end the process or give wrong results. So a copy is opened
    only if it is just as it was when it was closed; any other is rebuilt.

    No HNSW graph is built: filters leave few points to compare, and building one would block the process.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._shard: edge.EdgeShard | None = None
        self._calling = threading.RLock()
        self._whole = True
        self.serial = 0
        self._check_room(0)
        with self._working():
            self._lock = _first_free(folder)
        self._folder = Path(self._lock.lock_file).with_suffix("")
        self._seal = self._folder / "seal.json"
        try:
            with self._working():
                serial, stamps = json.loads(self._seal.read_text())
                self._seal.unlink()
                if stamps == self._stamps():
                    self._shard, self.serial = edge.EdgeShard.load(str(self._folder / "shard")), int(serial)
        except StorageError:
            self._whole = True
        atexit.register(self.close)

    def write(self, points: Sequence[Point], after: int, serial: int) -> None:
        self._check_room(len(points))
        for start in range(0, len(points), _POINTS_A_CALL):
            self._update(points[start : start + _POINTS_A_CALL])
        self.serial = serial

    def publish(self, complete: bool) -> None:
        self._whole = True

    def search(self, vector: Floats, keys: Sequence[str], limit: int) -> list[Candidate]:
        query = edge.Query.Nearest(vector.tolist())
        request = edge.SearchRequest(query, limit, filter=_having(keys), with_payload=RETURNED_FIELDS)
        self._check_whole()
        with self._working():
            hits = [] if self._shard is None else self._shard.search(request)
            return [candidate_of(int(hit.id), hit.payload or {}, hit.score) for hit in hits]

    def facet(self, field: Facet, keys: Sequence[str], limit: int) -> list[str]:
        request = edge.FacetRequest(field, limit, filter=_having(keys))
        self._check_whole()
        with self._working():
            hits = [] if self._shard is None else self._shard.facet(request).hits
            return [str(hit.value) for hit in hits if hit.count]

    def drop(self, token: str) -> None:
        shutil.rmtree(self._folder.parent.with_name(token), ignore_errors=True)

    def close(self) -> None:
        atexit.unregister(self.close)
        with suppress(StorageError), self._working():  # without its seal, the copy is only rebuilt
            shard, self._shard, self._whole = self._shard, None, False
            if shard is not None:
                shard.flush()
                shard.close()
                self._seal.write_text(json.dumps([self.serial, self._stamps()]))
        self._lock.release()

    def _update(self, points: Sequence[Point]) -> None:
        """The points are made outside the lock, which gives waiting searches their turn."""
        stored = [edge.Point(p.key, p.vector.tolist(), payload_of(p)) for p in points if p.vector is not None]
        with self._working():
            if self._shard is None and stored:
                self._shard = self._create(next(len(p.vector) for p in points if p.vector is not None))
            if self._shard is not None:
                self._shard.update(edge.UpdateOperation.delete_points([p.key for p in points if p.vector is None]))
                self._shard.update(edge.UpdateOperation.upsert_points(stored))

    def _create(self, size: int) -> edge.EdgeShard:
        shutil.rmtree(self._folder, ignore_errors=True)
        (self._folder / "shard").mkdir(parents=True)
        # The catalogue holds half precision too, and a copy that was not closed is rebuilt, so it needs no log.
        vectors = edge.EdgeVectorParams(size, edge.Distance.Dot, datatype=edge.VectorStorageDatatype.Float16)
        config = edge.EdgeConfig(vectors=vectors, wal_enabled=False)
        shard = edge.EdgeShard.create(str(self._folder / "shard"), config)
        for field in INDEXED_FIELDS:
            shard.update(edge.UpdateOperation.create_field_index(field, edge.PayloadSchemaType.Keyword))
        return shard

    def _stamps(self) -> dict[str, list[int]]:
        files = ((path, path.stat()) for path in (self._folder / "shard").rglob("*") if path.is_file())
        return {str(path.relative_to(self._folder)): [stat.st_size, stat.st_mtime_ns] for path, stat in files}

    def _check_room(self, points: int) -> None:
        """Touching a mapped file on a full disk ends the process."""
        with self._working():
            self._folder.mkdir(parents=True, exist_ok=True)
            free = shutil.disk_usage(self._folder).free
        if free < _SPARE_BYTES + _BYTES_A_POINT * points:
            raise StorageError(f"The disk of {self._folder} is too full for the index. Free 200 MB, then try again.")

    def _check_whole(self) -> None:
        if not self._whole:
            raise StorageError(f"The index in {self._folder} is being rebuilt. Try again in a moment.")

    @contextmanager
    def _working(self) -> Iterator[None]:
        """After a fault the copy starts again from nothing."""
        with self._calling:
            try:
                yield
            except (KeyboardInterrupt, SystemExit):
                raise
            except BaseException as error:  # Edge raises the bare Exception, and its panics derive from BaseException
                self._shard, self.serial, self._whole = None, 0, False
                cause = " ".join(str(error).split())
                raise StorageError(f"The index in {self._folder} failed: {cause}. Check its disk.") from error


def _first_free(folder: Path) -> FileLock:
    for number in itertools.count():
        lock = FileLock(folder / f"{number}.lock", thread_local=False)
        with suppress(Timeout):
            lock.acquire(blocking=False)
            break
    return lock


def is_open(folder: Path) -> bool:
    """Whether any process has a copy of this index open."""
    try:
        for path in folder.glob("*.lock"):
            with FileLock(path, blocking=False):
                pass
    except Timeout:
        return True
    return False


def _having(keys: Sequence[str]) -> edge.Filter:
    return edge.Filter(must=[edge.FieldCondition("keys", match=edge.MatchAny(list(keys)))])

"""A task with its splits and names: what all runs on it share."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

from fairveil.detect.detectors import PRESETS
from fairveil.detect.finder import Finder
from fairveil.study.data.names import find_names, mark
from fairveil.study.data.splits import make_splits
from fairveil.study.data.task import Task
from fairveil.study.data.variants import Variants
from fairveil.study.digests import digest, folder_digest
from fairveil.study.running.store import Store
from fairveil.study.settings import Detection, Study


class PreparedTask:
    """``finder`` is called only if the names are not in the store."""

    def __init__(
        self,
        task: Task,
        detection: Detection,
        finder: Callable[[], Finder],
        study: Study,
        store: Store,
    ) -> None:
        self.task = task
        self.detection = detection
        self.finder = finder
        self.study = study
        self.store = store
        self.splits = make_splits(task.labels, task.clusters, task.parts, study.seeds)
        detector = asdict(detection)
        for key in ("detector", "transformer"):
            if (name := detector[key]) and name not in PRESETS and Path(name).is_dir():
                detector[key] = folder_digest(Path(name))
        self._names_key = digest("names", version("fairveil"), task.texts, detector)
        self._offsets = store.load(self._names_key).get("offsets")
        arrays = (task.labels, task.clusters, task.parts)
        self.key = digest(self._names_key, study.scope, [array.tolist() for array in arrays])

    @property
    def has_names(self) -> bool:
        """Tell whether the search for names is done."""
        return self._offsets is not None

    def find_names(self, on_rows: Callable[[int, int], None]) -> None:
        self._offsets = find_names(self.task.texts, self.finder(), on_rows)
        self.store.save(self._names_key, {"offsets": self._offsets})

    @cached_property
    def variants(self) -> Variants:
        if self._offsets is None:
            raise RuntimeError("Names must be found before variants are derived.")
        records = mark(self.task.texts, self._offsets)
        return Variants(records, scope=self.study.scope, locale=self.detection.locale)

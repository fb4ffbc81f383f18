"""Runs the core in a thread that Python owns, because pyproj crashes in the pooled threads of Qt."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import TypeVar

from qgis.core import QgsProcessingFeedback

from ..core.progress import Progress

Result = TypeVar("Result")


def run_in_worker(job: Callable[[Progress], Result], feedback: QgsProcessingFeedback) -> Result:
    """Wait for `job`, passing its progress on from the calling thread, where Qt's signals expect it."""
    reports: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
    progress = Progress(
        show=lambda done: reports.put(partial(feedback.setProgress, 100 * done)),
        info=lambda message: reports.put(partial(feedback.pushInfo, message)),
        warn=lambda message: reports.put(partial(feedback.pushWarning, message)),
        is_cancelled=feedback.isCanceled,
    )
    with ThreadPoolExecutor(1) as worker:
        outcome = worker.submit(job, progress)
        outcome.add_done_callback(lambda _: reports.put(None))
        for report in iter(reports.get, None):
            report()
    return outcome.result()

"""Runs jobs off the main thread, one at a time, and reports back on it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from qgis.PyQt.QtCore import QObject, Qt, pyqtSignal


class Background(QObject):
    """The thread is Python's own, because pyproj crashes in the pooled threads of Qt."""

    _finished = pyqtSignal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.closed = False
        self._thread = ThreadPoolExecutor(1)
        self._finished.connect(self._report, Qt.ConnectionType.QueuedConnection)

    def submit(self, job: Callable[[], Any], then: Callable[[Future], None]) -> Future:
        future = self._thread.submit(job)
        future.add_done_callback(lambda _: self._finished.emit(then, future))
        return future

    def close(self) -> None:
        self.closed = True
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _report(self, then: Callable[[Future], None], future: Future) -> None:
        if not self.closed:
            then(future)

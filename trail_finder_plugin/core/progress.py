"""How a job reports back, and learns that it should stop."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from .errors import CancelledError


def _ignore(_: object) -> None:
    pass


@dataclass(frozen=True)
class Progress:
    show: Callable[[float], object] = _ignore
    """Takes the share of the job that is done, from 0 to 1."""
    info: Callable[[str], object] = _ignore
    warn: Callable[[str], object] = _ignore
    is_cancelled: Callable[[], bool] = lambda: False

    def check(self) -> None:
        """Stop here if the user has cancelled."""
        if self.is_cancelled():
            raise CancelledError("Cancelled.")

    def advance(self, done: float) -> None:
        self.check()
        self.show(done)

    def part(self, start: float, end: float) -> "Progress":
        """The progress of a step that runs from `start` to `end` of this job."""
        return replace(self, show=lambda done: self.show(start + done * (end - start)))

    def step(self, index: int, count: int) -> "Progress":
        """The progress of one of `count` equal steps."""
        return self.part(index / count, (index + 1) / count)

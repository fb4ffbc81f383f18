"""Progress and messages in the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from ..core.progress import Progress


@contextmanager
def console_progress(title: str) -> Iterator[Progress]:
    """The summary goes to standard output; warnings, and the bar if that is a terminal, to standard error."""
    with tqdm(desc=title, total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}", leave=False, disable=None) as bar:
        yield Progress(
            show=lambda done: bar.update(done - bar.n),
            info=bar.write,
            warn=lambda message: bar.write(f"warning: {message}", sys.stderr),
        )

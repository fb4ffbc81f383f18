"""The command line. Each subcommand is a module that is imported only when it runs."""

import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from ..core.errors import TrailFinderError
from .parser import build_parser

UNUSABLE_INPUT, INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    parser = build_parser()
    arguments = parser.parse_args(argv)
    if empty := [name for name, value in vars(arguments).items() if value == ""]:
        parser.error(f"{empty[0]} is empty")
    try:
        with warnings.catch_warnings():
            # GDAL's remarks, such as on shortened field names, without Python's file names and line numbers.
            warnings.showwarning = lambda message, *_, **__: print(f"warning: {message}", file=sys.stderr)
            return import_module(f".{arguments.command.replace('-', '_')}", __package__).run(arguments)
    except TrailFinderError as error:
        print(f"error: {error}", file=sys.stderr)
        return UNUSABLE_INPUT
    except KeyboardInterrupt:
        print("Cancelled.", file=sys.stderr)
        return INTERRUPTED

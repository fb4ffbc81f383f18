"""The command line. Each subcommand is a module that is imported only when it runs."""

import sys
from collections.abc import Sequence
from importlib import import_module

from ..core.errors import TrailFinderError
from .parser import build_parser

UNUSABLE_INPUT, INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        return import_module(f".{arguments.command.replace('-', '_')}", __package__).run(arguments)
    except TrailFinderError as error:
        print(f"error: {error}", file=sys.stderr)
        return UNUSABLE_INPUT
    except KeyboardInterrupt:
        print("Cancelled.", file=sys.stderr)
        return INTERRUPTED

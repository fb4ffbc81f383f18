"""Errors whose messages are written for the user."""


class TrailFinderError(Exception):
    """The root of every error that Trail Finder raises on purpose."""


class InputError(TrailFinderError):
    """An input or an output cannot be used, so the run stops."""


class RouteError(TrailFinderError):
    """One route cannot be traced or scored. The others go on."""


class CancelledError(TrailFinderError):
    """The user stopped the run."""

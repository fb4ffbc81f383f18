"""Errors whose messages are written for the user."""


class TrailFinderError(Exception):
    """The root of every error that Trail Finder raises on purpose."""


class InputError(TrailFinderError):
    """An input or an output cannot be used, so the run stops."""


class RouteError(TrailFinderError):
    """One route cannot be traced or scored. The others go on."""


class DamagedImageError(InputError):
    """Some pixels of an image cannot be read. When tracing, that fails only the routes that need them."""


class CancelledError(TrailFinderError):
    """The user stopped the run."""

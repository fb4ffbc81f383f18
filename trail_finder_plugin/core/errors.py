"""Errors whose messages are written for the user."""


class TrailFinderError(Exception):
    """The root of every error that Trail Finder raises on purpose."""


class InputError(TrailFinderError):
    """An input or an output cannot be used, so the run stops."""


class RouteError(TrailFinderError):
    """One route cannot be traced or scored. The others go on."""


class NoImageryError(RouteError):
    """Part of a route has no imagery."""


class DamagedImageError(InputError):
    """An image, or some of its pixels, cannot be read. When tracing, that fails only the routes that need them."""


class CancelledError(TrailFinderError):
    """The user stopped the run."""


def require_distance(name: str, metres: float, least: float = 0.0, most: float = float("inf")) -> None:
    if not (least <= metres <= most and 0 < metres < float("inf")):
        lower = f"of at least {least:g} m" if least else "above 0 m"
        upper = f" and at most {most:g} m" if most < float("inf") else ""
        raise InputError(f"The {name} must be a distance {lower}{upper}, not {metres:g}.")

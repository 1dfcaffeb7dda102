"""Let a lab's playground call the student's own functions, whether they are right, wrong or blank."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from lib.labs.calling import attempt
from lib.labs.comparing import shape_of, shaped_like

SECONDS = 2


class Unusable(Exception):
    """An answer gave nothing that can be drawn. The message is for the caption."""


def result_of(namespace: dict[str, Any], name: str, arguments: list[Any], like: Any) -> Any:
    """What an answer returns, as floats in the shapes of `like`. No stand-in takes its place."""
    tried = attempt(namespace, name, [arguments], [], {}, SECONDS)
    if tried.blank:
        raise Unusable(f"Write {name} above, and run it. Then move a point here.")
    if tried.trouble:
        raise Unusable(f"Your {name} {tried.trouble}.")
    (outcome,) = tried.outcomes
    if outcome.error:
        raise Unusable(f"Your {name} raised {outcome.error}")
    if outcome.value is None:
        raise Unusable(f"Your {name} returned nothing. Is a return statement missing?")
    if (result := shaped_like(like, outcome.value)) is None:
        raise Unusable(
            f"The result of your {name} should have the shape {shape_of(like)}, "
            f"not {shape_of(outcome.value)}."
        )
    return result


def captioned(draw: Callable[..., str]) -> Callable[..., str]:
    """A drawing function that keeps what it has drawn, and says why, if an answer is unusable."""

    @wraps(draw)
    def drawing(**inputs: Any) -> str:
        try:
            return draw(**inputs)
        except Unusable as reason:
            return str(reason)

    return drawing

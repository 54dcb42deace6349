"""The locator arguments that every service takes."""

from dataclasses import dataclass

from ...core.errors import ParameterError


@dataclass(frozen=True)
class Pacing:
    """How hard a service may be pressed."""

    requests_per_second: float
    retry_seconds: float
    timeout: float


def take_pacing(arguments: dict[str, str], usual_rate: float) -> Pacing:
    """Remove the pacing arguments from the others, and return them."""
    defaults = {"requests_per_second": usual_rate, "retry_seconds": 2.0, "timeout": 30.0}
    numbers = {}
    for name, default in defaults.items():
        text = arguments.pop(name, str(default))
        if not text.replace(".", "", 1).isdecimal() or not float(text):
            raise ParameterError("locator_arguments", f"{name} must be a number above 0.")
        numbers[name] = float(text)
    return Pacing(**numbers)

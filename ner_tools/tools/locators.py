"""Open the locator that a tool's parameters describe."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

from ..core.progress import Reporter
from ..geocoding.geocoder import Geocoder, open_geocoder


def geocoder_for(values: Mapping[str, Any], reporter: Reporter) -> AbstractContextManager[Geocoder]:
    """Open `in_locator` with its zone, arguments and coarsest match."""
    return open_geocoder(
        values["in_locator"],
        zone=values["location_zone"],
        arguments=values["locator_arguments"],
        min_match_level=values["min_match_level"],
        reporter=reporter,
    )

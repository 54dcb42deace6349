"""Open the service that the user named."""

import re
from contextlib import closing

from ...core.errors import LocatorError, ParameterError
from ...core.progress import Reporter
from ..places.world import open_world
from ..places.zones import read_zone
from .area import Area
from .by_name import SERVICE_NAMES, GeopyService
from .desktop import ASK_DESKTOP, DesktopService
from .geocode_server import WORLD_SERVICE, GeocodeServer
from .locator import Service, ServiceLocator


def open_service(
    reference: str, zone: str | None, arguments: dict[str, str], reporter: Reporter
) -> ServiceLocator:
    """Open an Esri locator, a GeocodeServer, or one of geopy's services."""
    service = _service(reference, arguments)
    reporter.message(
        f"Each distinct address is sent once to {service.name}, which may charge for it."
    )
    if service.terms:
        reporter.warning(service.terms)
    if not zone:
        return ServiceLocator(service, None, [])
    with closing(open_world(reporter)) as world:
        read = read_zone(world.places, zone)
        areas = [] if read.unknown else [Area(place, world.places) for place in read.areas]
    if not areas:
        reporter.warning(f"Answers cannot be tested against {zone!r}: world does not know it.")
    # "12 Elm St, Kenya; Uganda" would only mislead a service.
    is_list = (
        ";" in zone or len({place.name for place in read.areas if place.kind == "country"}) > 1
    )
    return ServiceLocator(service, zone, areas, sends_zone=not is_list)


def _service(reference: str, arguments: dict[str, str]) -> Service:
    name = reference.lower()
    is_url = name.startswith(("http://", "https://"))
    has_options = arguments or re.search(r"[?&](?!f=)\w+=", name)
    is_signed_in = is_url and not has_options and ASK_DESKTOP.get()
    if is_signed_in or re.search(r"\.loc$|\.ags[\\/]", name):
        if arguments:
            raise ParameterError("locator_arguments", f"ArcGIS opens {reference}, with none.")
        return DesktopService(reference)
    if is_url or name == "arcgis":
        return GeocodeServer(reference if is_url else WORLD_SERVICE, arguments)
    if name in SERVICE_NAMES:
        return GeopyService(name, arguments)
    raise LocatorError(
        f"The locator {reference} was not found. Give a file from Build Locator, world, a "
        "GeocodeServer URL, or a geopy service such as nominatim."
    )

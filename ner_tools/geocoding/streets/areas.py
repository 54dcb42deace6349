"""Where an address, or else the user's zone, says that its place is."""

from ..matches import Match
from ..places.keys import folded
from .choice import Area
from .remainder import Remainder
from .towns import Towns
from .venues import Venues


class Areas:
    """Judges the words around an address's streets."""

    def __init__(self, towns: Towns, venues: Venues, zone: str | None) -> None:
        self._towns, self._venues = towns, venues
        areas = [[part.strip() for part in area.split(",")] for area in (zone or "").split(";")]
        # The zone vouches for a town that the data does not name.
        self._vouched = {part.casefold() for parts in areas for part in parts}
        #: The first of the locator's own towns in each area of the zone.
        self.zone = [town for parts in areas for town in list(filter(towns.is_town, parts))[:1]]

    def refusal(self, remainder: Remainder) -> Match | None:
        """Refuse an address with a word left over, or one that lies beyond the locator."""
        towns = self._towns
        if remainder.leftover:
            return Match("U", f'"{remainder.leftover}" could change the place, and has no role.')
        # "Minas Gerais" and "New Jersey" are no venues.
        for word in (remainder.state, *map(folded, remainder.others)):
            if word and (state := towns.other_state(word)):
                return Match("U", f"The locator's streets are not in {state}.")
        for name, is_another in (
            (remainder.region, towns.is_another_region),
            (remainder.county, towns.is_another_county),
            (remainder.country, towns.is_another_country),
        ):
            if name and is_another(name):
                return Match("U", f"The locator's streets are not in {name}.")
        if remainder.towns:
            return None
        if remainder.unknown_place and self._may_be_another_town(remainder):
            return Match(
                "U",
                f'"{remainder.unknown_place}" is no town or venue of the locator. If it is in its '
                "area, add it to location_zone.",
            )
        for phrase in filter(towns.is_misspelt, remainder.others):
            return Match("U", f'"{phrase}" may be a town that the locator spells differently.')
        return None

    def _may_be_another_town(self, remainder: Remainder) -> bool:
        name, towns = remainder.unknown_place, self._towns
        if not (towns.are_known or (remainder.is_like_town and not remainder.postcodes)):
            return False
        is_own_region = towns.is_region(name) and not towns.is_another_region(name)
        return not (is_own_region or name.casefold() in self._vouched or self._venues.named(name))

    def area(self, remainder: Remainder) -> Area:
        """Return the towns, postcodes and districts that must hold the place."""
        # A neighbourhood may share its name with a far town, so the locator's own towns count.
        own = [town for town in remainder.towns if self._towns.is_town(town)]
        other = [town for town in remainder.towns[:1] if town.casefold() not in self._vouched]
        districts = [town for town in own[1:] if not self._towns.is_region(town)]
        return Area(own[:1] or other or self.zone, remainder.postcodes, districts)

"""Time zones: the run's own, and those that texts write."""

from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from ...core.errors import ParameterError
from .when import AMBIGUOUS, LEFT_OVER, UnreadableError

#: Hours from UTC. IST, BST and AST each name several zones, so only a zone's own is understood.
_NAMES = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT",
    -4: "EDT",
    -3.5: "NST",
    -3: "ADT BRT",
    -2.5: "NDT",
    0: "UTC WET",
    1: "WEST WAT CET",
    2: "CAT CEST EET SAST",
    3: "EAT EEST MSK",
    5: "PKT",
    5.75: "NPT",
    7: "WIB ICT",
    8: "WITA SGT MYT HKT PHT AWST",
    9: "WIT KST JST",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
OFFSETS = {name: hours for hours, names in _NAMES.items() for name in names.split()}
#: Zones of over three letters that are not converted. By shape, they are like THEFT and CDOT.
UNCONVERTED = """ACWST ALMT AMST ANAT AQTT AWDT AZOST AZOT BRST CHADT CHAST CHOT CHUT CIST CLST
EASST EGST FJST FKST GALT GAMT GILT HADT HAST HOVT IRDT IRKT IRST KOST KRAT LHDT LHST LINT MAGT NOVT
OMST ORAT PETT PMDT PMST PYST SAKT SAMT SLST SRET TAHT ULAT UYST VLAT WAST WGST YAKT YEKT""".split()


class RunZone(NamedTuple):
    """Where a run's events happen, and what told so."""

    zone: ZoneInfo
    source: str


def run_zone(name: str | None, area_point: tuple[float, float] | None) -> RunZone:
    """Take the zone that the user named, or that of the locator's area, or the machine's."""
    if name:
        return RunZone(_named_zone(name.strip()), "time_zone")
    if area_point:
        import tzfpy

        if found := tzfpy.get_tz(*area_point):
            return RunZone(ZoneInfo(found), "the locator's area")
    import tzlocal

    try:
        machine = ZoneInfo(tzlocal.get_localzone_name() or "UTC")
    except (KeyError, ValueError) as error:
        raise ParameterError(
            "time_zone", "this machine's zone is unknown. Give one, such as America/Chicago."
        ) from error
    return RunZone(machine, "this machine")


@cache
def _iana_names() -> dict[str, str]:
    # Looking a name up keeps letter case from mattering, as it would on Linux alone.
    return {each.casefold(): each for each in available_timezones()}


def _named_zone(name: str) -> ZoneInfo:
    names = _iana_names()
    key = name.casefold().replace(" ", "_")
    # EST and MST are IANA names too, but of zones without summer time.
    if key in names and ("/" in key or key in ("utc", "gmt")):
        return ZoneInfo(names[key])
    similar = sorted(full for each, full in names.items() if each.endswith(f"/{key}"))
    raise ParameterError(
        "time_zone",
        f"{name!r} is not the IANA name of a place's zone. Give one such as "
        f"{similar[0] if similar else 'America/Chicago'}, or UTC.",
    )


@cache
def written_zone(name: str, local: ZoneInfo) -> tzinfo | None:
    """Return the zone that a text names, or None if that is the local one.

    Args:
        name: An abbreviation, an IANA name, "local", or minutes from UTC with their sign.
        local: The run's zone.
    """
    if name == "local":
        return None
    if name[0] in "+-":
        return timezone(timedelta(minutes=int(name)))
    if "/" in name and name.casefold() in _iana_names():
        return ZoneInfo(_iana_names()[name.casefold()])
    # "Kyiv time", in Europe/Kyiv.
    if local.key.endswith("/" + name.replace(" ", "_")):
        return None
    # People write CST all year, and mean what their clocks show. Australians drop the A of AEST.
    if {name, f"A{name}"} & {local.tzname(datetime(2020, month, 15)) for month in (1, 7)}:
        return None
    if local.key.startswith("Australia/") and f"A{name}" in OFFSETS:
        raise UnreadableError(AMBIGUOUS)
    if name not in OFFSETS:
        raise UnreadableError(LEFT_OVER, name)
    return timezone(timedelta(hours=OFFSETS[name]))


def converted(moment: datetime, source: tzinfo, target: tzinfo) -> datetime:
    """Return what clocks in `target` show when those in `source` show `moment`."""
    return moment.replace(tzinfo=source).astimezone(target).replace(tzinfo=None)

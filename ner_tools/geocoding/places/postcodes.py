"""What a postcode says of a place: no gazetteer lists them, but their form shows the country."""

import re

from .countries import countries
from .namesakes import Namesakes
from .place import Place

_TRAILING = re.compile(
    r"(?:^|\s|(?<=[^\W\d]{3})-)"
    r"(\d{4,6}(?:-\d{3,4})?|\d{3}-\d{4}|[A-Z]{1,2}\d[A-Z\d]?(?:\s?\d[A-Z]\d?\w)?)$"
)
_LEADING = re.compile(r"(\d{4,5})\s(?=[^\W\d])")
_YEAR = re.compile(r"(?:19|20)\d\d")
_MISSING_IN_A_STATE = 0.03
# A code may be given without its second half.
_ENDINGS = ("", " 1AA", " 1A1", "-000", " AA")
#: The first three digits with which each run of a state's ZIP codes begins.
_ZIP_STARTS = re.findall(
    r"(\d+) (\w+)",
    """000 NY 006 PR 010 MA 028 RI 030 NH 039 ME 050 VT 060 CT 070 NJ 100 NY 150 PA 197 DE 200 DC
    201 VA 202 DC 206 MD 220 VA 247 WV 270 NC 290 SC 300 GA 320 FL 350 AL 370 TN 386 MS 398 GA
    400 KY 430 OH 460 IN 480 MI 500 IA 530 WI 550 MN 570 SD 580 ND 590 MT 600 IL 630 MO 660 KS
    680 NE 700 LA 716 AR 730 OK 733 TX 734 OK 750 TX 800 CO 820 WY 832 ID 840 UT 850 AZ 870 NM
    885 TX 889 NV 900 CA 967 HI 970 OR 980 WA 995 AK""",
)


def split_postcode(text: str, *, may_lead: bool) -> tuple[str, str]:
    """Return the words without their postcode, and the code or nothing. A year is left off too.

    Args:
        may_lead: A number before the name is a postcode, as in "53474 Ahrweiler", and no house's.
    """
    found = _TRAILING.search(text) or (_LEADING.match(text) if may_lead else None)
    if not found:
        return text, ""
    rest = text[: found.start()] + text[found.end() :]
    return rest, "" if _YEAR.fullmatch(found[1]) else found[1]


def fitting(found: Namesakes, postcode: str) -> Namesakes:
    """Keep the places that may have a postcode."""
    pairs = zip(found.places, found.weights, strict=True)
    kept = found.reweighted(
        (weight * _may_have(place, postcode) for place, weight in pairs), found.missing
    )
    # Few ZIP codes fit a place's state by chance.
    is_sure = kept.places and kept.places[0].country_code == "US"
    return kept._replace(missing=kept.missing * _MISSING_IN_A_STATE) if is_sure else kept


def _may_have(place: Place, postcode: str) -> bool:
    country = countries().get(place.country_code)
    if not country:
        return True
    form = country["postalcoderegex"].strip()
    if not (form and any(re.fullmatch(form, postcode + ending) for ending in _ENDINGS)):
        return False
    if not place.region_code.startswith("US."):
        return True
    _, state = max(start for start in _ZIP_STARTS if start[0] <= postcode)
    return place.region_code == f"US.{state}"

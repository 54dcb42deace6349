"""Tell the rows of a table whose coordinates are slips, far from the area that it covers."""

import numpy as np

from ..places.extents import metres_from
from ..store import Line

#: A stray lies further than this from every row that is kept.
FAR_METRES = 1_000_000
# Data that reaches further than this from its middle may well have far islands too.
_WIDEST_REGION_METRES = 800_000
# More far rows than these, with no slip to explain them, are a second area.
_MOST_UNEXPLAINED, _LARGEST_UNEXPLAINED_SHARE = 5, 0.05


def are_strays(far: Line, others: Line) -> list[bool]:
    """Judge each of the points that lie far from a table's others."""
    if len(others) <= len(far):
        return [False] * len(far)
    centre = np.median(others, axis=0)
    reach = metres_from(centre, others).max()
    if reach > _WIDEST_REGION_METRES:
        return [False] * len(far)
    is_apart = metres_from(centre, far) > reach + FAR_METRES
    # A zero, swapped axes or a lost minus sign
    is_slip = (far == 0).any(axis=1)
    for mended in (far[:, ::-1], far * (-1, 1), far * (1, -1), -far):
        is_slip |= metres_from(centre, mended) <= reach + FAR_METRES / 20
    are_few = (~is_slip).sum() <= min(_MOST_UNEXPLAINED, _LARGEST_UNEXPLAINED_SHARE * len(others))
    return [bool(each) for each in is_apart & are_few]

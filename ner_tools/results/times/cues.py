"""Words of the sentence around a mention that are no part of the time, but bear on it."""

import re
from functools import cache

from .words import language_files


@cache
def cue(topic: str, following: str = "") -> re.Pattern[str]:
    """Match any word of a list under `[cues]`, in any language, and then `following`."""
    return re.compile(rf"\b{any_of(topic)}{following}", re.IGNORECASE)


def any_of(topic: str) -> str:
    """Return an expression for the words of a list, with any spaces and apostrophes."""
    listed = (
        each.strip() for data in language_files() for each in data["cues"].get(topic, "").split(",")
    )
    words = "|".join(map(re.escape, filter(None, listed)))
    words = words.replace("\\ ", r"[\s-]+").replace("'", "['\u2019]")
    # Looking at the first letter alone spares most positions the whole list.
    initials = "".join(sorted(set(re.findall(r"(?:^|\|)(.)", words))))
    return rf"(?=[{initials}])(?:{words})(?!\w)"

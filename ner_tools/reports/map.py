"""The HTML map: one file that holds Leaflet, the points and the reports."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xstatic.pkg import leaflet

from .pages import TEMPLATES


def write_map(
    file: Path,
    documents: Iterable[str],
    counts: Mapping[str, int],
    streets: Sequence[NDArray[np.float64]],
) -> None:
    """Write the page.

    Args:
        file: Where to write it.
        documents: For each, JSON of its name, its text in labelled pieces, and its points.
        counts: The number of documents of each status, in words.
        streets: Lines of longitude and latitude to draw under the points.
    """
    library = Path(leaflet.BASE_DIR)
    page = TEMPLATES.get_template("map.html").generate(
        title=file.stem,
        leaflet_js=(library / "leaflet.js").read_text("utf-8").partition("//# sourceMappingURL")[0],
        leaflet_css=(library / "leaflet.css").read_text("utf-8"),
        # Without a "<", no report can close the element that holds it.
        documents=(document.replace("<", "\\u003c") for document in documents),
        streets=json.dumps(
            [line[:, ::-1].round(5).tolist() for line in streets], separators=(",", ":")
        ),
        counts=counts,
        total=sum(counts.values()),
    )
    with file.open("w", encoding="utf-8", errors="replace") as out:
        out.writelines(page)

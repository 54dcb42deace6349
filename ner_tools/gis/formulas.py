"""Find a workbook's formulas that have no result, as when a script wrote them."""

import re
import zipfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

_BLOCK_BYTES = 1 << 22
_WITHOUT_RESULT = re.compile(
    rb'<(?:\w+:)?c (?P<attributes>[^>]*\br="(?P<cell>[A-Z]+\d+)"[^>]*)>\s*<(?:\w+:)?f\b[^<]*+'
    rb"(?:</[\w:]+>\s*)?(?P<value><(?:\w+:)?v ?/>|<(?:\w+:)?v>(?P<zero>0)?</[\w:]+>)?"
    rb"\s*</(?:\w+:)?c>"
)


def uncalculated_cells(file: Path, sheet: str) -> dict[int, set[int]]:
    """Return the numbers of their rows, from 1, by the positions of their columns, from 0."""
    from lxml import etree  # type: ignore[import-untyped]

    cells: dict[int, set[int]] = defaultdict(set)
    # A workbook whose parts have unusual names is still read.
    with suppress(KeyError, ValueError, etree.XMLSyntaxError), zipfile.ZipFile(file) as archive:
        book, links = (
            etree.fromstring(archive.read(name))
            for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
        (link,) = book.xpath(
            "//*[local-name()='sheet'][@name=$name]/@*[local-name()='id']", name=sheet
        )
        (target,) = links.xpath("//*[@Id=$link]/@Target", link=link)
        # XlsxWriter stores 0 for every result, and asks Excel to calculate them.
        has_stand_ins = book.xpath("//@fullCalcOnLoad[.='1']")
        with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as stream:
            rest = b""
            while block := stream.read(_BLOCK_BYTES):
                rows, _, rest = (rest + block).rpartition(b"row>")
                for found in (
                    _WITHOUT_RESULT.finditer(rows) if b"f>" in rows or b"<f " in rows else ()
                ):
                    is_empty_text = found["value"] and b't="str"' in found["attributes"]
                    if has_stand_ins if found["zero"] else not is_empty_text:
                        line, column = _position(found["cell"].decode())
                        cells[column].add(line)
    return cells


def _position(cell: str) -> tuple[int, int]:
    from openpyxl.utils import coordinate_to_tuple  # type: ignore[import-untyped]

    line, column = coordinate_to_tuple(cell)
    return line, column - 1

"""Read the text in pictures, offline, with the weights that RapidOCR's wheel holds."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .markup import CELL_SEPARATOR, ROW_SEPARATOR

INSTALL_OCR = 'Install the ocr extra: pip install "ner-toolbox[ocr]"'

#: The longest side of a page, in pixels. A letter page then has about 180 dpi.
PAGE_PIXELS = 2000
_LEAST_SCORE = 0.5
# Upright print scores over 0.95, and print that is upside down about 0.6.
_UPRIGHT_SCORE = 0.9
# In heights of a line.
_WIDEST_SPACE = 1.2
# A printout pads the house number after a caption to a fixed width.
_CAPTION_END = re.compile(r":$|\D:\s*(?P<number>\d+)$")
# A signature's banner has about 600 x 200 pixels. Only a drawing, such as SVG, is judged by bytes.
_MOST_LOGO_PIXELS, _MOST_LOGO_BYTES = 120_000, 50_000


class _Piece(NamedTuple):
    """A run of words. Its corners are x and y in pixels, clockwise from the top left."""

    text: str
    score: float
    corners: Any

    @property
    def width(self) -> float:
        return float(np.linalg.norm(self.corners[1] - self.corners[0]))

    @property
    def height(self) -> float:
        return float(np.linalg.norm(self.corners[3] - self.corners[0]))


class Ocr:
    """The OCR engine, which is loaded when the first picture comes. 0 threads is one a core."""

    def __init__(self, n_threads: int = 0) -> None:
        self._n_threads = n_threads

    @property
    def is_installed(self) -> bool:
        """Whether the ocr extra is there."""
        return find_spec("rapidocr") is not None

    @cached_property
    def _engine(self) -> Any:
        from ..core import onnx_runtime  # noqa: F401  (It turns telemetry off.)

        # isort: split
        import rapidocr

        models = Path(rapidocr.__file__).parent / "models"
        return rapidocr.RapidOCR(
            params={
                # Given no paths, the library would download any file that it misses.
                "Det.model_path": str(max(models.glob("*_det_*.onnx"))),
                "Rec.model_path": str(max(models.glob("*_rec_*.onnx"))),
                # Whole pages are turned instead: a line's own orientation is often misjudged.
                "Global.use_cls": False,
                "Global.text_score": 0.0,
                "Global.max_side_len": PAGE_PIXELS,
                "Global.log_level": "critical",
                "EngineConfig.onnxruntime.intra_op_num_threads": self._n_threads or -1,
            }
        )

    def lines(self, page: Any) -> list[str]:
        """Return the lines of a PIL image from the top down, whichever way up it was scanned."""
        best: list[_Piece] = []
        for degrees in (0, 180, 90, 270):
            found = self._engine(page.rotate(degrees, expand=True) if degrees else page)
            if not getattr(found, "txts", None):
                break
            pieces = list(map(_Piece, found.txts, found.scores, found.boxes))
            best = max(best, pieces, key=_upright_score)
            if _upright_score(best) >= _UPRIGHT_SCORE:
                break
        return _in_lines([piece for piece in best if piece.score >= _LEAST_SCORE])


def _upright_score(pieces: Sequence[_Piece]) -> float:
    """Return the mean score of the characters. Those in lines that run downwards score nothing."""
    level = (piece for piece in pieces if piece.height < 1.5 * piece.width)
    n_characters = sum(len(piece.text) for piece in pieces)
    return sum(piece.score * len(piece.text) for piece in level) / max(n_characters, 1)


def _in_lines(pieces: Sequence[_Piece]) -> list[str]:
    if not pieces:
        return []
    # On a page that was fed askew, a line's end lies beside the next line's start.
    run, rise = np.sum([piece.corners[1] - piece.corners[0] for piece in pieces], axis=0)

    def level(piece: _Piece) -> float:
        x, y = piece.corners.mean(axis=0)
        return float(y - x * rise / run)

    lines: list[list[_Piece]] = []
    for piece in sorted(pieces, key=level):
        first = lines[-1][0] if lines else None
        if first and level(piece) - level(first) < min(piece.height, first.height) / 2:
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return [_joined(sorted(line, key=lambda piece: piece.corners[0][0])) for line in lines]


def _joined(line: Sequence[_Piece]) -> str:
    """Keep cells and columns apart, so that no entity spans two. A caption keeps its value."""
    text = line[0].text.strip()
    for before, piece in pairwise(line):
        gap = piece.corners[0][0] - before.corners[1][0]
        caption = _CAPTION_END.search(text)
        is_value = caption and not (caption["number"] and ":" in piece.text)
        is_apart = gap > _WIDEST_SPACE * min(piece.height, before.height) and not is_value
        text += (CELL_SEPARATOR if is_apart else " ") + piece.text.strip()
    return text + ROW_SEPARATOR.rstrip() if CELL_SEPARATOR in text else text


def is_logo(picture: bytes) -> bool:
    """Tell a logo or an icon from a pasted scan, screenshot or photo."""
    from PIL import Image

    try:
        with Image.open(io.BytesIO(picture)) as opened:
            return opened.width * opened.height <= _MOST_LOGO_PIXELS
    except (OSError, ValueError, Image.DecompressionBombError):
        return len(picture) <= _MOST_LOGO_BYTES


def image_pages(content: bytes) -> Iterator[Any]:
    """Yield the pages of an image file as RGB images. Only a TIFF has several."""
    from PIL import Image, ImageOps, ImageSequence

    with Image.open(io.BytesIO(content)) as image:
        for frame in ImageSequence.Iterator(image) if image.format == "TIFF" else [image]:
            page = ImageOps.exif_transpose(frame)
            if page.mode.startswith("I;16"):
                page = Image.fromarray((np.asarray(page) >> 8).astype(np.uint8))
            page = page.convert("RGBA")
            # A fax's pixels are twice as tall as they are wide.
            across, down = (float(each) or 1 for each in frame.info.get("dpi", (1, 1)))
            stretch = across / down if 1.2 < across / down < 4 else 1
            width, height = page.width, page.height * stretch
            scale = min(1, PAGE_PIXELS / max(width, height))
            page = page.resize((max(round(width * scale), 1), max(round(height * scale), 1)))
            yield Image.alpha_composite(Image.new("RGBA", page.size, "white"), page).convert("RGB")

"""The text of an RTF document. The library reads only the body, and knows no tracked changes."""

import re

_ASIDE = r"\{\s*(?:\\\*)?\\(?:shptxt|(?:header|footer)[lrf]?|footnote)(?![a-z]) ?"
_STRUCTURE = re.compile(
    rf"(?P<aside>{_ASIDE})|\\bin(?P<n_bytes>\d+) ?|\\[\\{{}}]|(?P<open>\{{)|(?P<close>\}})"
)
_CONTROLS = re.compile(
    r"(?P<escaped>\\\\)"
    r"|\\(?P<cell>(?:nest)?cell)\b ?|\\(?P<column>column)\b ?"
    # Deleted text runs to the end of its group, or until the formatting is reset.
    r"|(?P<deleted>\\(?:deleted|mvf)1?(?![a-z\d])(?:[^{}\\]++|\\(?!plain|deleted0|mvf0).)*+)"
    # The library can lose the text between two links.
    r'|HYPERLINK(?=\s")',
    re.DOTALL,
)
_FONT = re.compile(r"\s*\{(?:[^{}]|\{[^{}]*\})*+\}")
_FONT_TABLE = re.compile(rf"(?<=\\fonttbl)(?:{_FONT.pattern})+")
_CODE_PAGE = re.compile(rb"\\ansicpg(125[0-8]|874|93[26]|949|950|65001)")
_HYPHENS = str.maketrans("\u2011", "-", "\xad")


def rtf_source(content: bytes) -> str:
    """Decode a file in the code page that it states. Its pictures may be bytes of any value."""
    stated = _CODE_PAGE.search(content)
    codec = f"cp{int(stated[1]) if stated else 1252}"
    return content[content.index(b"{") :].decode(codec, "replace")


def rtf_text(source: str, cell_end: str) -> str:
    """Return the body, and then the text boxes, headers, footers and notes.

    Tracked changes count as accepted. `cell_end` is the ASCII character that ends a table's cell.
    """
    from striprtf.striprtf import rtf_to_text

    def replacement(control: re.Match[str]) -> str:
        if control["cell"]:
            return f"\\'{ord(cell_end):02x}"
        if control["deleted"]:
            return "{}"
        return "\\line " if control["column"] else control["escaped"] or ""

    prepared = _CONTROLS.sub(replacement, _with_asides_last(source))
    prepared = _FONT_TABLE.sub(_fonts_with_charsets, prepared)
    text: str = rtf_to_text(prepared, errors="replace")
    # RTF writes an emoji as its two UTF-16 halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_HYPHENS)


def _fonts_with_charsets(table: re.Match[str]) -> str:
    """Leave out the fonts that state no charset. The library would give them the next one's."""
    return "".join(font for font in _FONT.findall(table[0]) if "\\fcharset" in font)


def _with_asides_last(source: str) -> str:
    """Copy the groups that the library skips to the end of the body, as paragraphs."""
    asides: list[str] = []
    depth = position = 0
    aside_start = aside_depth = None
    while match := _STRUCTURE.search(source, position):
        position = match.end() + int(match["n_bytes"] or 0)
        if match["aside"] and aside_start is None:
            aside_start, aside_depth = match.end(), depth
        depth += bool(match["aside"] or match["open"]) - bool(match["close"])
        if match["close"] and depth == aside_depth:
            asides.append(f"{{\\par {source[aside_start:position]}")
            aside_start = aside_depth = None
        if match["close"] and not depth:
            return "".join([source[: match.start()], *dict.fromkeys(asides), "}"])
    return source

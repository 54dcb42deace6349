"""A position in a list of tokens, from which the rules for terms read."""

from typing import Any, NamedTuple

from .words import OTHER_NAME, Language, Token

END = Token("end", "", -1, -1)


class Found(NamedTuple):
    """What a rule read. `Term` explains the fields."""

    fields: dict[str, Any]
    is_plain: bool = True
    role: str = "time"


VAGUE = Found({}, role="vague")
NO_TIME = Found({}, is_plain=False, role="unknown")
INVALID = Found({}, is_plain=False, role="invalid")


class Cursor:
    """The tokens of a text, in which the model marked `mention`.

    Attributes:
        i: The index of the token at hand. `tokens` and `roles` are padded, so a rule may look
            a few places beyond either end.
    """

    def __init__(
        self, text: str, tokens: list[Token], mention: tuple[int, int], language: Language
    ) -> None:
        self.text, self._mention, self.language = text, mention, language
        self.tokens = [*tokens, *[END] * 6]
        self.roles = [token.role for token in self.tokens]
        self.i = 0

    def take(self, *roles: str) -> Token | None:
        """Take the token at hand if it has one of these roles."""
        if self.roles[self.i] in roles:
            self.i += 1
            return self.tokens[self.i - 1]
        return None

    def next(self) -> Token:
        """Take the token at hand."""
        self.i += 1
        return self.tokens[self.i - 1]

    def is_marked(self, token: Token) -> bool:
        """Whether a token is part of the mention."""
        return token.start < self._mention[1] and token.end > self._mention[0]

    def touches_last(self) -> bool:
        """Whether no space stands before the token at hand."""
        return self.i > 0 and self.tokens[self.i].start == self.tokens[self.i - 1].end

    def is_spelt(self, token: Token) -> bool:
        """Whether a number is written in letters."""
        return not self.text[token.start].isdigit()

    def precedes_name(self) -> bool:
        """Whether the token at hand makes a name with the last one, as in "3rd Street"."""
        token = self.tokens[self.i]
        written = self.text[token.start : token.end]
        is_name = token.role in ("unknown", "zone_word") and (
            written == OTHER_NAME or written.istitle() or token.value == "name"
        )
        return is_name and self.text[self.tokens[self.i - 1].end - 1] != "."

    def number(self) -> Token | None:
        """Take a number, and join "twenty-one"."""
        tens = self.take("number")
        if not tens or len(tens.value) > 12:
            return None
        if self.is_spelt(tens) and tens.value in ("20", "30", "40", "50"):
            before = self.i
            self.take("dash", "and")
            if (units := self.take("number")) and self.is_spelt(units) and len(units.value) == 1:
                return tens._replace(value=tens.value[0] + units.value, end=units.end)
            self.i = before
        return tens

    def starts_clock(self) -> bool:
        """Whether the number at hand is claimed by the word after it."""
        return self.roles[self.i + 1] in ("half", "oclock", "unit", "zone")

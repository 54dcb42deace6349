"""The errors that a user can mend. Hosts show them without a traceback."""


class NerToolsError(Exception):
    """The root of every error that this package raises on purpose."""


class ParameterError(NerToolsError, ValueError):
    """A parameter's value is wrong.

    Attributes:
        parameter: The parameter's name, so that a dialog can mark its box.
    """

    def __init__(self, parameter: str, problem: str) -> None:
        super().__init__(parameter, problem)
        self.parameter = parameter
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.parameter}: {self.problem}"


class InputError(NerToolsError):
    """Text, labels or reference data cannot be read."""


class OutputError(NerToolsError):
    """A result cannot be written where it was asked for."""


class ModelError(NerToolsError):
    """A model or backbone cannot be found, opened, trained or run."""


class LocatorError(NerToolsError):
    """A locator cannot be opened or used."""


def first_line(error: BaseException) -> str:
    """Return the gist of a library's error, to quote inside one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".") if lines else type(error).__name__

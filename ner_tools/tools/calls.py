"""What every tool does first."""

from collections.abc import Mapping
from typing import Any

from ..core.encodings import check_encoding
from ..core.progress import Reporter
from ..parameters.declaration import Tool
from ..parameters.environment import Environment
from ..parameters.resolution import resolve


def begin(tool: Tool, arguments: Mapping[str, Any]) -> tuple[dict[str, Any], Environment, Reporter]:
    """Check a tool function's arguments. Return their typed values, `env` and the reporter."""
    env = arguments["env"] or Environment()
    values = resolve(tool, arguments, env.workspace)
    check_encoding(values.get("encoding"))
    return values, env, Reporter(arguments["progress"])

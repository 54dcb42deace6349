"""Call a declared tool."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from ..core.progress import Listener
from ..parameters.declaration import Tool
from ..parameters.environment import Environment


def run_tool(
    tool: Tool, arguments: Mapping[str, Any], settings: Mapping[str, Any], listener: Listener
) -> dict[str, str]:
    """Run a tool, and return the path of each output that it wrote."""
    module = import_module(f"..tools.{tool.command.replace('-', '_')}", __package__)
    function = getattr(module, tool.function)
    result = function(**arguments, env=Environment(**settings), progress=listener)
    paths = {output.name: getattr(result, output.name) for output in tool.outputs}
    return {name: str(path) for name, path in paths.items() if path}

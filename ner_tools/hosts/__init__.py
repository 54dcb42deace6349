"""Ways to start a tool: the command line, and the worker behind a desktop."""

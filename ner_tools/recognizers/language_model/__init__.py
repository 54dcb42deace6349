"""Chat models that learn from examples in their prompt, here or on a server that the user names."""

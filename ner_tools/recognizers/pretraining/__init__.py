"""Teach an encoder many concepts, after NuNER (Bogdanov and others, 2024)."""

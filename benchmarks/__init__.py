"""Measurements beside peers. See docs/benchmarks.md."""

"""Reference data, read into a locator file."""

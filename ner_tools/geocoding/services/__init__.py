"""Geocoders outside the engine. None is used unless the user names it."""

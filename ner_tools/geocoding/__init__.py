"""From the words of an address to a point: locally, by gazetteer, or by a named service."""

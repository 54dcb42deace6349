"""Dictionaries, token patterns and regular expressions: alone, or beside a trained backbone."""

"""Labelled data and raw text, read into documents."""

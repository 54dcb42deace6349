"""spaCy's own entity network: a transition-based parser over hashed embeddings."""

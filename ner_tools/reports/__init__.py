"""Pages for people to read: the metrics of a model, and the map."""

"""Models that find entities: how each kind trains, is stored and predicts."""

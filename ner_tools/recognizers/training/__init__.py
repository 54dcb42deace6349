"""The training loop that every torch backbone shares."""

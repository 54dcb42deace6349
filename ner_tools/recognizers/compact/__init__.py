"""Small networks that need no download: hashed words, read by convolutions or an LSTM."""

"""Pretrained encoders from the transformers library, with a tagging head."""

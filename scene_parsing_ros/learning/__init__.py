"""Labelling and training."""

"""Scores of scenes against ground truth."""

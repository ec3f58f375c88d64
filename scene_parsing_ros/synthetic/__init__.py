"""Furnished rooms with exact labels."""

"""Finetuning on a robot's own frames, with stability as the only label."""

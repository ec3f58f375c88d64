"""Bullet's verdict on a scene."""

"""Scenes as meshes, point clouds and worlds for simulators."""

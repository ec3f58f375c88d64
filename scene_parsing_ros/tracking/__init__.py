"""Lasting identities and fused estimates, in a fixed frame whose z is up."""

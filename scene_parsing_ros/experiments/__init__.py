"""The experiments of Du et al., section 4, at a size that two processor cores can do."""

"""The `scene-parsing` command, one file a subcommand."""

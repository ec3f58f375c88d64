"""What `scene-parsing doctor` looks at."""

"""What is usually true of rooms, and the refinement that applies it."""

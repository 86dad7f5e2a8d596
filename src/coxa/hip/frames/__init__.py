"""Finding the hips on any screen, and reading Graf's lines from each at its own scale."""

"""Comparing runs, and keeping the best measurer in the registry."""

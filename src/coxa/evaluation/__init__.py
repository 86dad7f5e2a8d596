"""Judging methods on held-out patients."""

"""Radiographs of legs."""

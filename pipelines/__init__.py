"""Profiles, and the workflow on a cluster."""

"""The folder in which `dvc repro` runs: making it, upgrading it, and hashing its code."""

"""MLflow: logging runs, comparing them, and the registry of measurers."""

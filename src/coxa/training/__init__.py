"""One Lightning loop for every method. It needs neither MLflow, DVC nor any file reader."""

"""The typed form of `params.yaml`. A misspelt key is an error."""

"""The report of a pipeline run: its chapters, tables and plots."""

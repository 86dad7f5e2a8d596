"""Drawing masks and lines on a scan, without its burned-in text."""

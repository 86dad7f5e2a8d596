"""Whether a scan shows a hip well enough to be measured, and why not."""

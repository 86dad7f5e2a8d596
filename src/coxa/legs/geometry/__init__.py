"""The geometry of a leg's bones, on points and masks."""

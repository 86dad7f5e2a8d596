"""The geometry of the ilium, the bony roof and the head, on points and masks."""

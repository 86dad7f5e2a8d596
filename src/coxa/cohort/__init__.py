"""A study made ready for training: checked, labelled, split by patient and stored."""

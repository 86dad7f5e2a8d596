"""What a body part gives the workflow, and the types that all body parts share."""

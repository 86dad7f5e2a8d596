"""From masks, landmarks or networks to a verdict on a hip."""

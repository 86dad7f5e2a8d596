"""Ultrasound of infant hips."""

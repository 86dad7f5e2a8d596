"""A clinic's work: exams of both hips, and their pages."""

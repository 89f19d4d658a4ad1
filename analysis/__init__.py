"""One thin script for each question."""

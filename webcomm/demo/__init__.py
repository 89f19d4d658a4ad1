"""A small generated web on loopback."""

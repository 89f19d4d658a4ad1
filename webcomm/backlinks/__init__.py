"""Sources of in-links."""

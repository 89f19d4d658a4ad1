"""A document's links, metadata, text and forms, and the search index."""

"""The crawl folder, and the tables that users bring."""

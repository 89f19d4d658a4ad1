"""What happens to a fetched page: normalise its URLs, feed the frontier, write Parquet."""

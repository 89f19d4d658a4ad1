"""What to fetch next, and nothing else."""

"""Loading, cuts, communities and a graph's shape."""

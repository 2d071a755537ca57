"""Two robot hands at a table, which touch the paper only by contact."""

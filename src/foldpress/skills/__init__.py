"""Closed loops that look at the paper and tell the hands what to do, and their programs."""

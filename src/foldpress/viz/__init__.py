"""Figures, videos and the report, from records alone."""

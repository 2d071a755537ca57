"""Metrics and verdicts, from records alone."""

"""Experiments outside the pipeline of variants, each with a target of its own."""

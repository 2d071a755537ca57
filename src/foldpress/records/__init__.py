"""Stored files: checkpoints, Parquet logs and mesh formats."""

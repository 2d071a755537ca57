"""Snakemake finds a logger by its package's name. The profile asks for this one."""

from foldpress.pipeline.terminal import Terminal as LogHandler

__all__ = ["LogHandler"]

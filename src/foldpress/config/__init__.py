"""Validated settings, paper presets, variants and the plan of stages. Imports nothing heavy."""

"""Whoever handles the paper: the jig of grips and a tool, or two robot hands, and their table."""

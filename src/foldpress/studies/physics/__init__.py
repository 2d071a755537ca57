"""Strips of paper beside exact solutions."""

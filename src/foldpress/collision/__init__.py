"""Distances, intersections and crossings between triangles."""

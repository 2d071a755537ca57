"""Ideal folding: the folded sheet, the moves, and the search for an order. No mesh, no MuJoCo."""

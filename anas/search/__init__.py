"""Spaces, strategies, and the scheduler that says what trains next."""

"""Matching: records, their candidate pairs, a scorer's probability for each, and one decision."""

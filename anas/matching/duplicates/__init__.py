from anas.matching.duplicates.membership import dedupe

__all__ = ["dedupe"]

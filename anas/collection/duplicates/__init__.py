from anas.collection.duplicates.membership import dedupe

__all__ = ["dedupe"]

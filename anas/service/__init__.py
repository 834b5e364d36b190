"""A model, and perhaps an index, behind HTTP. It needs the `serve` extra."""

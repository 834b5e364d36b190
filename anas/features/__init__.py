"""From texts to the arrays that a model's members take.

An export carries this package as it stands, so its imports are relative and reach only `errors`.
"""

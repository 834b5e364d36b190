"""The one step that prepares texts for matching. It never changes what is shown or written.

Saved indexes and models rely on these rules, so a change to them needs a new `preparation.VERSION`.
An export copies this package as it stands, so its imports are relative.
"""

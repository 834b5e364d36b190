"""The one step that prepares texts for matching. It never changes what is shown or written.

Saved indexes hold prepared texts, so a change to these rules needs a new index format.
"""

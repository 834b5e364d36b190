"""Tables in any supported form, as rows of text. Nothing here knows what a pair is."""

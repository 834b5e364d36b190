"""From a user's table to records, and from a decision to the tables that `dedupe` and `link` write."""

"""How a search shares out its time: in rungs, in folds, or by training every candidate in full."""

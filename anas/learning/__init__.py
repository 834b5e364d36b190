"""The flows that train from end to end: a search, a training, the baselines and a timing."""

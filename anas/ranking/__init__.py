"""The pairwise ranking predictor. It works on vectors and scores, and knows nothing of text."""

# Named here so that an option can be checked without importing scikit-learn.
LEARNERS = ("svm", "gbdt", "tree", "forest")

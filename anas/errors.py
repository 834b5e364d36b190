class AnasError(Exception):
    """Bad input or usage. The message names the cause and, where there is one, the way out.

    Example:
        >>> try:
        ...     anas.dedupe(["one", "two"], threshold=7)
        ... except anas.AnasError as error:
        ...     print(error)
        the threshold is a score from 0 to 1, got 7.
    """

def percent(share):
    return f"{share:.1%}"


def with_interval(figures):
    return "{:.1%} ({:.1%} to {:.1%})".format(figures["accuracy"], *figures["accuracy_interval"])


def by_batch(milliseconds):
    return " / ".join(f"{each:.2g}" if each < 10 else f"{each:,.0f}" for each in milliseconds.values())

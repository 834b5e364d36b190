def percent(share):
    return f"{share:.1%}"


def with_interval(figures):
    return "{:.1%} ({:.1%} to {:.1%})".format(figures["accuracy"], *figures["accuracy_interval"])


def by_batch(milliseconds):
    return " / ".join(f"{each:.2g}" if each < 10 else f"{each:,.0f}" for each in milliseconds.values())


def processor(run):
    name = run["machine"]["processor"]
    brand = next((brand for brand in ("EPYC", "Xeon") if brand in name), name)
    return brand + " with bfloat16" * run["machine"].get("bfloat16", False)

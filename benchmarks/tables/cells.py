def percent(share):
    return f"{share:.1%}"


def with_interval(figures):
    return "{:.1%} ({:.1%} to {:.1%})".format(figures["accuracy"], *figures["accuracy_interval"])


def processor(run):
    name = run["machine"]["processor"]
    brand = next((brand for brand in ("EPYC", "Xeon") if brand in name), name)
    return brand + "+bfloat16" * run["machine"].get("bfloat16", False)

import json

import numpy as np
import pytest

from anas import AnasError
from anas.dataset.corpus import DataProfile
from anas.search.space_files import load_space


def draws(space, count):
    rng = np.random.default_rng(0)
    return [space.draw(rng) for _ in range(count)]


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "space.json").write_text(text, encoding="utf-8")
        return load_space(str(tmp_path / "space.json"))

    return load


def test_the_paper_space_has_the_published_ranges():
    drawn = draws(load_space("paper"), 3000)
    assert {each["blocks"] for each in drawn} == set(range(20))
    assert {(each["schedule"], each["both_orders"]) for each in drawn} == {("linear", True)}
    for name, low, median, high in [
        ("units", 10, 255, 500),
        ("dropout", 0, 0.25, 0.5),
        ("learning_rate", 0.0001, 0.00316, 0.1),
        ("batch_size", 50, 707, 10_000),
    ]:
        values = [each[name] for each in drawn]
        assert low <= min(values) and max(values) <= high
        assert np.median(values) == pytest.approx(median, rel=0.2)
    assert all(each["learning_rate"] == float(f"{each['learning_rate']:.4g}") for each in drawn)


def test_a_file_fixes_lists_and_changes_ranges(load):
    changes = {"blocks": 2, "units": [64, 16], "dropout": {"low": 0.6, "high": 0.7}}
    drawn = draws(load(json.dumps({"base": "paper", "both_orders": [True, False], **changes})), 50)
    assert {each["blocks"] for each in drawn} == {2}
    assert {each["units"] for each in drawn} == {16, 64}
    assert {each["both_orders"] for each in drawn} == {True, False}
    assert all(0.6 <= each["dropout"] <= 0.7 for each in drawn)
    assert len({each["learning_rate"] for each in drawn}) > 40


def test_a_written_space_reads_back_and_draws_the_same(load):
    space = load_space({"base": "paper", "units": [64, 16], "blocks": 3, "schedule": ["linear", "constant"]})
    again = load("\ufeff" + json.dumps(space.to_dict(), sort_keys=True))
    assert again == space
    assert draws(again, 5) == draws(space, 5)


def test_rounding_stays_inside_a_narrow_range():
    space = load_space({"base": "paper", "dropout": {"low": 0.999_91, "high": 0.999_99}})
    assert all(0.999_91 <= each["dropout"] <= 0.999_99 for each in draws(space, 20))


def test_a_discrete_space_is_drawn_to_its_last_candidate():
    units = {"low": 1, "high": 300, "log": True}
    space = load_space({"base": "paper", "units": units}).fixing(
        blocks=1, dropout=0.1, learning_rate=0.1, batch_size=8
    )
    rng, drawn = np.random.default_rng(0), set()
    while candidate := space.draw(rng, avoid=drawn):
        drawn.add(candidate)
    assert {each["units"] for each in drawn} == set(range(1, 301))


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('"base": "narrow"', r'"base" must name a built-in space \(wide, paper\), but is "narrow"'),
        ('"layers": 3', 'no field "layers". Its fields are blocks'),
        ('"blocks": 2.5', "blocks must be like 4"),
        ('"blocks": null', "blocks must be like 4"),
        ('"blocks": []', "blocks has an empty list"),
        ('"blocks": [[1, 2]]', "blocks must be like 4"),
        ('"schedule": ["linear", "cosine"]', "schedule must be constant or linear"),
        ('"schedule": {"low": "constant", "high": "linear"}', "schedule is not a number"),
        ('"dropout": {"low": 0, "high": 1}', "dropout must be at least 0 and under 1"),
        ('"dropout": {"low": 0, "high": 0.5, "log": true}', '"low" must be above 0'),
        ('"learning_rate": {"low": 0.1, "high": NaN}', "learning_rate must be above 0"),
        ('"units": {"low": 9, "high": 3}', r'"low" \(9\) above its "high" \(3\)'),
        ('"units": {"min": 3, "max": 9}', 'takes "low", "high" and optionally "log"'),
        ('"units": {"low": 3, "high": 9, "log": "yes"}', "must be true or false"),
    ],
)
def test_a_bad_entry_is_named_with_its_file(load, entry, message):
    with pytest.raises(AnasError, match=rf"space\.json: .*{message}"):
        load(f'{{"base": "paper", {entry}}}')


@pytest.mark.parametrize(
    ("text", "message"),
    [("blocks: 3", "not valid JSON"), ("[]", "one JSON object"), ("{}", '"base" must name')],
)
def test_a_file_of_another_form_is_refused(load, text, message):
    with pytest.raises(AnasError, match=message):
        load(text)


def test_an_unknown_name_lists_the_built_in_spaces():
    with pytest.raises(AnasError, match=r"papr is neither a built-in space \(wide, paper\) nor a file"):
        load_space("papr")


@pytest.mark.parametrize(
    ("content", "only", "expected"),
    [
        ({"base": "wide"}, (), ["features", "trees", "words", "bi-encoder", "cross-encoder"]),
        ({"base": "wide"}, ("words", "trees"), ["trees", "words"]),
        ({"base": "paper"}, (), ["words"]),
        ({"base": "wide", "trees": {"method": "forest"}}, (), ["trees"]),
        ({"base": "wide", "blocks": 1}, (), ["features", "words"]),
        ({"base": "wide", "blocks": 1, "trees": {}}, (), ["features", "trees", "words"]),
        ({"base": "wide", "width": 32}, (), ["words"]),
        ({"base": "wide", "width": [0, 32], "alignments": 1}, (), ["features", "words"]),
        ({"base": "wide", "width": {"low": 0, "high": 8}}, (), ["features", "words"]),
        ({"base": "paper", "width": 0}, (), ["features"]),
    ],
)
def test_a_space_has_the_families_that_it_speaks_of(content, only, expected):
    space = load_space(content, only=only).suited_to(DataProfile(pairs=1000))
    assert list(space.families) == expected and {each.family for each in draws(space, 40)} == set(expected)
    assert load_space(space.to_dict()).families == space.families


def test_much_data_leaves_out_the_families_of_features_unless_they_are_asked_for():
    large = DataProfile(pairs=300_000)
    assert list(load_space("wide").suited_to(large).families) == ["words", "cross-encoder"]
    assert list(load_space("wide", only=["trees"]).suited_to(large).families) == ["trees"]
    with pytest.raises(AnasError, match=r'no family named "bushes"\. Choose from features, trees'):
        load_space("wide", only=["bushes"])

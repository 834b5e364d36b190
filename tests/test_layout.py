"""What the import linter's layers leave unchecked."""

import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[1]


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("anas", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    # The sorter raises an error that names the circle.
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_no_class_name_stands_twice():
    code = "\n".join(path.read_text(encoding="utf-8") for path in ROOT.glob("anas/**/*.py"))
    counts = Counter(re.findall(r"^class (\w+)", code, re.M))
    assert [name for name, count in counts.items() if count > 1] == []

import re
import sys

from benchmarks.tables import PAGES, TABLES, filled

pages = {path: path.read_text(encoding="utf-8") for path in PAGES}
if "--check" not in sys.argv:
    for path, page in pages.items():
        path.write_text(filled(page), encoding="utf-8")
elif unplaced := TABLES.keys() - set(re.findall(r"<!-- table: (\w+)", "".join(pages.values()))):
    sys.exit(f"No page has these tables: {', '.join(unplaced)}")
elif any(filled(page) != page for page in pages.values()):
    sys.exit("A table differs from its result file. Run: python -m benchmarks.tables")

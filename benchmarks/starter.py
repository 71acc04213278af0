"""`starter` and its members on BEA-dev, in each number format named (default: auto)."""

import sys

from common import BUILD, show, write_lines
from pools import SOURCES, cell, outputs, scores

import gec_ensemble

for dtype in sys.argv[1:] or ["auto"]:
    members = outputs("starter", dtype)
    rows = {}
    for label, method in (("starter", None), ("vote", "vote"), ("MBR", "mbr")):
        results = gec_ensemble.combine(SOURCES, members, method, ensemble="starter", tokenized=True)
        rows[label] = [result["corrected_text"] for result in results]
    write_lines(BUILD / f"starter-{dtype}.txt", rows["starter"])
    table = [[name, cell(result)] for name, result in scores(rows | members).items()]
    show(f"BEA-dev, dtype {dtype}", [["System", "P / R / F0.5"], *table])

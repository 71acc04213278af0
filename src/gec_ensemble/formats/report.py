"""A self-contained HTML page of corrections."""

from collections.abc import Iterable, Iterator
from html import escape

from gec_ensemble.formats.files import BYTE_ORDER_MARK
from gec_ensemble.formats.terminal import inert
from gec_ensemble.text.correction import Chosen, Correction

_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Corrections</title>
<style>
body { font: 17px/1.6 system-ui, sans-serif; color: #1c1c1c; background: #fff;
       max-width: 72rem; margin: 1.5rem auto; padding: 0 1rem }
section { display: grid; grid-template-columns: repeat(auto-fit, minmax(20rem, 1fr)); gap: 0 2rem;
          align-items: start; padding: .5rem 0; border-top: 1px solid #ddd }
p { margin: 0; white-space: pre-wrap; overflow-wrap: anywhere }
del { background: #ffe0e0; color: #8a1111 }
wbr + ins { margin-left: .2em }
ins { background: #d9f5dd; color: #0b5a1c; text-decoration: none }
table { font-size: 14px; border-collapse: collapse; table-layout: fixed; width: 100% }
th { text-align: left; color: #555; font-weight: 500 }
td { vertical-align: top; overflow-wrap: anywhere; padding-right: .5rem }
th:nth-child(3) { width: 3.2rem } th:nth-child(4) { width: 36% }
</style>
<h1>Corrections</h1>
"""
_COLUMNS = "<tr><th>Edit<th>Type<th>Score<th>Proposed by</tr>"


def _text(text: str) -> str:
    return escape(inert(text.removeprefix(BYTE_ORDER_MARK)))


def _marked(original: str, chosen: Chosen) -> str:
    sides = (("del", original), ("ins", chosen.change.replacement))
    return "<wbr>".join(f"<{tag}>{_text(text)}</{tag}>" for tag, text in sides if text)


def html_report(corrections: Iterable[Correction]) -> Iterator[str]:
    yield _HEAD
    for correction in corrections:
        if not correction.text.strip():
            continue
        parts, rows = [], []
        for kept, original, chosen in correction.segments():
            parts.append(_text(kept if chosen else kept.rstrip()))
            if chosen:
                parts.append(_marked(original, chosen))
                facts = (chosen.edit.type, f"{chosen.score:.2f}", ", ".join(chosen.models))
                rows.append(f"<tr><td>{parts[-1]}<td>{'<td>'.join(map(_text, facts))}</tr>")
        edits = f"<table>{_COLUMNS}{''.join(rows)}</table>" if rows else "<div></div>"
        yield f"<section><p>{''.join(parts)}</p>{edits}</section>\n"
    yield "</html>\n"

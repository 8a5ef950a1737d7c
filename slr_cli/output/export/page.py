"""The report as one self-contained HTML page."""

import base64
import html
import io

from slr_cli.document import Paragraph, Section, Table
from slr_cli.output.charts import captions
from slr_cli.output.charts.figure import write_chart
from slr_cli.output.export.report_sections import report_sections
from slr_cli.picture import Picture
from slr_cli.result import Provenance, Results
from slr_cli.wording import harmless

TAGS = {"title": "h1", "heading": "h2"}
STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 56rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.5rem; margin: 0 } h2 { font-size: 1.05rem; margin: 0 0 .3rem } p { margin: .2rem 0 }
h1, h2, p, th { overflow-wrap: anywhere }
section { margin: 1.5rem 0; overflow-x: auto } img { width: 100% }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .8rem; text-align: right; border-bottom: 1px solid #e3e3e3 }
td { white-space: nowrap } thead th { color: #555 } tbody th, .prose td:last-child { text-align: left }
.prose td:last-child { white-space: normal; color: #555 } .note { color: #555 }
.code { font-family: ui-monospace, monospace; font-size: .9rem }
.warning { background: #fff4e0; border-left: 4px solid #e69f00; padding: .5rem .8rem; margin: .5rem 0 }
"""


def _text(text: str) -> str:
    return html.escape(harmless(text))


def _element(block: Paragraph | Table) -> str:
    if isinstance(block, Paragraph):
        tag = TAGS.get(block.style, "p")
        return f'<{tag} class="{block.style}">{_text(block.text)}</{tag}>'
    header = "".join(f"<th>{_text(cell)}</th>" for cell in block.header)
    rows = (
        f"<tr><th>{_text(label)}</th>{''.join(f'<td>{_text(cell)}</td>' for cell in cells)}</tr>"
        for label, *cells in block.rows
    )
    kind = "prose" if block.ends_in_text else "numbers"
    return f'<table class="{kind}"><thead><tr>{header}</tr></thead><tbody>\n' + "\n".join(rows) + "\n</tbody></table>"


def page(results: Results, picture: Picture, provenance: Provenance, rows: Section) -> bytes:
    chart = io.BytesIO()
    write_chart(chart, "svg", results, picture, has_heading=False)
    title = _text(provenance.title or captions.title(results))
    image = (
        f'<img alt="Chart of {title}" src="data:image/svg+xml;base64,{base64.b64encode(chart.getvalue()).decode()}">'
    )
    sections = report_sections(results, provenance)
    above, below = sections.opening, filter(None, [*sections.body, rows, sections.origin])
    body = [
        *("\n".join(map(_element, each)) for each in above),
        image,
        *("\n".join(map(_element, each)) for each in below),
    ]
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{title}</title>\n<style>{STYLE}</style>\n</head>\n<body>\n"
        + "".join(f"<section>\n{part}\n</section>\n" for part in body)
        + "</body>\n</html>\n"
    ).encode()

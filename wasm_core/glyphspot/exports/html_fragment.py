"""A block as HTML, which a word processor or a spreadsheet takes from the clipboard."""

from .document import BlockStructure, TextItem, TextRows
from .markup import escape_markup
from .spreadsheet import escape_formula


def format_html_block(rows: TextRows, structure: BlockStructure) -> str:
    kind, items = structure["kind"], structure["items"]
    if kind == "table":
        html_rows = (
            "".join(f"<td>{escape_markup(escape_formula(cell['text']))}</td>" for cell in row)
            for row in rows
        )
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in html_rows)}</table>"
    if kind == "list":
        return _format_list(items)
    texts = [escape_markup(item["text"]) for item in items]
    if kind == "code":
        return f"<pre><code>{'\n'.join(texts)}</code></pre>"
    tag = f"h{structure['level']}" if kind == "heading" else "p"
    return f'<{tag} dir="auto">{"<br>".join(texts)}</{tag}>'


def _format_list(items: list[TextItem]) -> str:
    numbers = [item["marker"][:-1] for item in items]
    is_ordered = all(number.isascii() and number.isdigit() for number in numbers)
    if is_ordered:
        entries = (
            f'<li value="{number}">{escape_markup(item["text"])}</li>'
            for number, item in zip(numbers, items, strict=True)
        )
        return f'<ol dir="auto" start="{numbers[0]}">{"".join(entries)}</ol>'
    texts = (
        f"{item['marker']} {item['text']}" if len(item["marker"]) > 1 else item["text"]
        for item in items
    )
    return f'<ul dir="auto">{"".join(f"<li>{escape_markup(text)}</li>" for text in texts)}</ul>'

"""HTML documents whose reading order is their source order.

An element with `data-paragraph` is one paragraph, and the attribute is its kind. An element with
`data-cell="ROW,COLUMN"` is a cell, or a line of one, of the closest `table`.
"""

import html
import random
from collections.abc import Callable

from .text import (
    add_soft_hyphens,
    sample_amount,
    sample_code,
    sample_phrase,
    sample_sentences,
    sample_word,
)

_TEXT_FONTS = (
    *("Liberation Serif", "Noto Serif", "PT Serif", "Caladea", "DejaVu Serif"),
    *("Liberation Sans", "Carlito", "Roboto", "Lato", "Open Sans", "Inter"),
)
_MONOSPACE_FONTS = ("DejaVu Sans Mono", "Liberation Mono", "JetBrains Mono", "PT Mono")
_TABLE_RULES = (
    "td{border:1px solid COLOR}",
    "td{border-bottom:1px solid COLOR}",
    "tr:nth-child(even){background:#eee}",
    "tr:first-child{border-block:1px solid #000}tr:last-child{border-bottom:1px solid #000}",
    "",
)
_SHORT_CELL_SAMPLERS: tuple[Callable[[random.Random], str], ...] = (
    sample_amount,
    lambda rng: str(rng.randint(10, 9999)),
    lambda rng: f"{rng.uniform(0, 99):.1f}%",
    lambda rng: f"{rng.randint(1, 28)} {rng.choice(('Jan', 'May', 'Oct'))} 20{rng.randint(10, 29)}",
    lambda rng: sample_word(rng).capitalize(),
)


def _render_paragraph(text: str, style: str = "", tag: str = "p", kind: str = "paragraph") -> str:
    return f'<{tag} data-paragraph="{kind}" style="{style}">{html.escape(text)}</{tag}>'


def _render_heading(rng: random.Random, size: float, align: str = "left") -> str:
    style = f"font-size:{size}em;margin:.9em 0 .4em;text-align:{align};break-after:avoid"
    return _render_paragraph(sample_phrase(rng, 2, 5), style, "h2", "heading")


def _render_caption(rng: random.Random, label: str) -> str:
    text = f"{label} {rng.randint(1, 9)}. {sample_sentences(rng, 1, 1)}"
    align = rng.choice(("left", "center"))
    return _render_paragraph(text, f"font-size:.88em;margin:.6em 0;text-align:{align}", "div")


def _render_figure(rng: random.Random) -> str:
    gradient = f"radial-gradient(#{rng.getrandbits(24):06x},#{rng.getrandbits(24):06x})"
    image = f'<div style="height:{rng.randint(4, 9)}em;background:{gradient}"></div>'
    return f"<figure>{image}{_render_caption(rng, 'Figure')}</figure>"


def _render_list(rng: random.Random) -> str:
    tag, style = rng.choice(("ul", "ol")), f"margin:{rng.choice((0, 0.3))}em 0"
    items = (
        _render_paragraph(sample_phrase(rng, 3, 14), style, "li", "list")
        for _ in range(rng.randint(3, 4))
    )
    return f'<{tag} style="margin:.7em 0;text-align:left">{"".join(items)}</{tag}>'


def _render_table(rng: random.Random, column_count: int, *, has_wrapped_cells: bool) -> str:
    wrapped_columns = rng.sample(range(column_count), rng.randint(1, 2) * has_wrapped_cells)
    samplers = [_SHORT_CELL_SAMPLERS[-1], *rng.choices(_SHORT_CELL_SAMPLERS, k=column_count - 1)]
    aligns = ["left", *rng.choices(("left", "right", "center"), k=column_count - 1)]
    for column in wrapped_columns:
        samplers[column], aligns[column] = lambda rng: sample_phrase(rng, 1, 6), "left"

    def render_cell(row: int, column: int) -> str:
        text = samplers[column](rng) if row else sample_word(rng).capitalize()
        is_empty = row > 0 and column > 1 and rng.random() < 0.05
        wrapping = "max-width:11em" if column in wrapped_columns else "white-space:nowrap"
        style = f"text-align:{aligns[column]};{wrapping}"
        return f'<td data-cell="{row},{column}" style="{style}">{"" if is_empty else text}</td>'

    rows = "".join(
        f"<tr>{''.join(render_cell(row, column) for column in range(column_count))}</tr>"
        for row in range(rng.randint(4, 8))
    )
    rules = rng.choice(_TABLE_RULES).replace("COLOR", rng.choice(("#000", "#888", "#ccc")))
    style = (
        f"{rules}td{{padding:{rng.uniform(0.1, 0.55):.2f}em {rng.uniform(0.5, 1.1):.2f}em;"
        f"vertical-align:{rng.choice(('top', 'middle'))}}}"
        f"tr:first-child{{font-weight:{rng.choice((400, 700, 700))}}}"
        f"table{{border-collapse:collapse;line-height:1.25;width:{rng.choice(('auto', '100%'))}}}"
    )
    return f"<figure><style>@scope{{{style}}}</style><table>{rows}</table></figure>"


def _render_listing(rng: random.Random, line_count: int) -> str:
    style = f"font:.95em/{rng.uniform(1.25, 1.6):.2f} '{rng.choice(_MONOSPACE_FONTS)}'"
    return _render_paragraph(sample_code(rng, line_count), style, "pre", "code")


def _render_page(rng: random.Random, width: float, content: str, style: str = "") -> str:
    """`width` is in em."""
    font = f"{rng.randint(15, 20)}px/{rng.uniform(1.15, 1.55):.2f} '{rng.choice(_TEXT_FONTS)}'"
    return (
        "<!doctype html><style>body{margin:0}figure{margin:1.3em 0;break-inside:avoid}</style>"
        f'<main style="font:{font};width:{width:.1f}em;padding:2em;{style}">{content}</main>'
    )


def render_article(rng: random.Random) -> str:
    """One to three columns with headings, figures, tables, lists, footnotes and a page number."""
    column_count, is_hyphenated = rng.choice((1, 2, 2, 2, 3)), rng.random() < 0.4
    paragraph_style = rng.choice(("margin:0;text-indent:1.4em", "margin:0 0 .7em"))
    column_style = (
        f"columns:{column_count};column-gap:{rng.uniform(1, 2.6):.2f}em;"
        f"text-align:{rng.choice(('left', 'justify'))}"
    )

    def render_prose(max_sentences: int = 4) -> str:
        text = sample_sentences(rng, 2, max_sentences)
        return _render_paragraph(add_soft_hyphens(text) if is_hyphenated else text, paragraph_style)

    def render_columns(section_count: int, ending: str = "") -> str:
        inserts = (
            *(lambda: _render_heading(rng, rng.choice((1, 1.25))), lambda: _render_figure(rng)),
            *(lambda: _render_list(rng), lambda: _render_table(rng, 2, has_wrapped_cells=False)),
            str,
        )
        sections = (
            rng.choices(inserts, (3, 2, 1, 1, 3))[0]() + render_prose()
            for _ in range(section_count)
        )
        return f'<div style="{column_style}">{render_prose()}{"".join(sections)}{ending}</div>'

    footnote_style = "font-size:.8em;margin-top:1.2em;border-top:1px solid;padding-top:.4em"
    footnote = _render_paragraph(f"1 {sample_sentences(rng, 1, 1)}", footnote_style, "div")
    content = _render_heading(rng, rng.uniform(1.5, 2.1), rng.choice(("left", "center")))
    if rng.random() < 0.4:
        content += _render_paragraph(sample_sentences(rng, 2, 4), "margin:1em 3em 1.5em")
    if rng.random() < 0.3:
        table = _render_table(rng, 4, has_wrapped_cells=False)
        content += render_columns(column_count) + rng.choice((_render_figure(rng), table))
    content += render_columns(column_count + rng.randint(1, 2), footnote * (rng.random() < 0.5))
    content += _render_paragraph(f"Page {rng.randint(2, 99)}", "margin:2em 0 0;text-align:center")
    return _render_page(rng, (34, 44, 54)[column_count - 1], content)


def render_report(rng: random.Random) -> str:
    """Ruled, shaded and unruled tables between headings, captions and paragraphs."""
    content = _render_heading(rng, 1.6)
    for _ in range(rng.randint(1, 2)):
        introductions = (
            _render_paragraph(sample_sentences(rng, 1, 3)),
            _render_caption(rng, "Table"),
            _render_heading(rng, 1.2),
        )
        content += rng.choice(introductions)
        content += _render_table(rng, rng.randint(2, 5), has_wrapped_cells=rng.random() < 0.6)
    return _render_page(rng, 46, content + _render_paragraph(sample_sentences(rng, 1, 2)))


def render_receipt(rng: random.Random) -> str:
    """An item takes one line, or two with its name above or below its amounts."""
    name_position = rng.choice(("inline", "above", "below"))
    change_case = rng.choice((str, str.upper))
    spacer = f'<tr><td style="height:{rng.choice((0, 0.6, 1.2))}em"></td></tr>'

    def render_line(row: int, *texts: str) -> str:
        cells = (
            f'<td data-cell="{row},{column}" style="white-space:nowrap;padding:0;'
            f'{"text-align:right;padding-left:1em" * bool(column)}"'
            f" colspan={4 if len(texts) == 1 else 1}>{change_case(text)}</td>"
            for column, text in enumerate(texts)
        )
        return f"<tr>{''.join(cells)}</tr>"

    item_count = rng.randint(3, 8)
    lines = [render_line(0, "Item", "Qty", "Price", "Amount"), spacer]
    for row in range(1, item_count + 1):
        count, price = rng.randint(1, 12), rng.uniform(0.5, 40)
        amounts = str(count), f"{price:.2f}", f"{count * price:.2f}"
        name_line = render_line(row, sample_phrase(rng, 1, 3))
        lines += {
            "inline": [render_line(row, sample_phrase(rng, 1, 2)[:16], *amounts)],
            "above": [name_line, render_line(row, "", *amounts)],
            "below": [render_line(row, str(rng.randint(10000, 99999)), *amounts), name_line],
        }[name_position]
    lines.append(spacer)
    for row, label in enumerate(("Total", "Cash", "Change"), item_count + 1):
        lines.append(render_line(row, label, "", "", sample_amount(rng)))
    header, footer = (
        _render_paragraph(change_case(sample_phrase(rng, 2, 3)), "text-align:center;margin:1.3em 0")
        for _ in range(2)
    )
    table = f'<table style="width:100%;border-collapse:collapse">{"".join(lines)}</table>'
    font_style = f"font-family:'{rng.choice(_MONOSPACE_FONTS)}'" * (rng.random() < 0.7)
    return _render_page(rng, rng.uniform(24, 28), header + table + footer, font_style)


def render_chat(rng: random.Random) -> str:
    messages = []
    for _ in range(rng.randint(5, 9)):
        margin, colors = rng.choice(
            (("right", "background:#e9e9eb"), ("left", "background:#1769e0;color:#fff"))
        )
        alignment = f"width:fit-content;margin:.35em 0;margin-{margin}:auto"
        text = rng.choice((sample_phrase(rng, 1, 6), sample_sentences(rng, 1, 2)))
        bubble_style = f"{alignment};{colors};max-width:68%;padding:.45em .8em;border-radius:1em"
        messages.append(_render_paragraph(text, bubble_style))
        if rng.random() < 0.3:
            time = f"{rng.randint(10, 23)}:{rng.randint(10, 59)}"
            messages.append(_render_paragraph(time, f"{alignment};font-size:.75em;color:#666"))
    return _render_page(rng, rng.uniform(22, 32), "".join(messages))


def render_tutorial(rng: random.Random) -> str:
    """Code listings, alone or between paragraphs."""
    if rng.random() < 0.4:
        dark_style = "background:#1e1e1e;color:#ddd" * (rng.random() < 0.5)
        return _render_page(rng, 40, _render_listing(rng, rng.randint(8, 20)), dark_style)
    sections = (
        _render_paragraph(sample_sentences(rng, 1, 3)) + _render_listing(rng, rng.randint(3, 8))
        for _ in range(2)
    )
    return _render_page(rng, 40, _render_heading(rng, 1.5) + "".join(sections))


RENDERER_WEIGHTS = {
    render_article: 35,
    render_report: 30,
    render_receipt: 15,
    render_chat: 10,
    render_tutorial: 10,
}

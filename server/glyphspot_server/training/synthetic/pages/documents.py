"""Document sections as HTML: tables, prose, receipts, forms, fractions and vertical text."""

from ..random_strings import TOKEN_TEMPLATES, fill_template
from ..text_sampler import CASED_LANGUAGES
from .markup import render_tag
from .theme import MONOSPACE_FAMILIES, Theme

_INLINE_TAGS = ("b", "em", "u", "s", "mark", "a", "code", "sup")
_KANA = [chr(code) for code in (*range(0x3042, 0x3094), *range(0x30A2, 0x30F4, 4))]


def render_table(theme: Theme) -> str:
    rng, column_count = theme.rng, theme.rng.randint(2, 12)
    kinds = [*TOKEN_TEMPLATES, *["digits", "letters"] * 3, "grades"]
    common_kind = rng.choice(kinds) if rng.random() < 0.7 else None
    columns = [common_kind or rng.choice((*kinds, "words", "words")) for _ in range(column_count)]
    if rng.random() < 0.3:
        columns[0] = "words"
    templates = [rng.choice(TOKEN_TEMPLATES.get(common_kind or kind, [""])) for kind in columns]
    has_fixed_templates, blank_probability = rng.random() < 0.6, rng.choice((0, 0, 0.1, 0.5))
    border_style = rng.choice(("grid", "grid", "rows", "striped", "bare"))

    def render_cell(kind: str, template: str) -> str:
        if rng.random() < blank_probability:
            return render_tag("td", theme.sample_icon(0.12))
        if kind == "words":
            return render_tag("td", theme.sample_phrase(1, 2))
        return render_tag(
            "td", fill_template(rng, template) if has_fixed_templates else theme.sample_value(kind)
        )

    header = render_tag("tr", (render_tag("th", theme.sample_phrase(1, 1)) for _ in columns)) * (
        rng.random() < 0.4
    )
    rows = (
        render_tag("tr", map(render_cell, columns, templates, strict=True))
        for _ in range(rng.randint(3, 22))
    )
    horizontal_padding = rng.uniform(0.3 if border_style == "grid" else 0.6, rng.choice((1, 2, 5)))
    return render_tag(
        f"table.{border_style}",
        [header, *rows],
        text_align=rng.choice(("left", "right", "center")),
        line_height=f"{rng.uniform(1, 1.4):.2f}",
        **{"--cell": f"{rng.uniform(0, 0.9) ** 2:.2f}em {horizontal_padding:.2f}em"},
    )


def render_prose(theme: Theme) -> str:
    rng, emphasis_probability = theme.rng, theme.rng.choice((0, 0, 0.1, 0.3))

    def render_paragraph() -> str:
        phrases = (theme.sample_phrase(1, 4) for _ in range(rng.randint(3, 12)))
        return " ".join(
            render_tag(rng.choice(_INLINE_TAGS), phrase)
            if rng.random() < emphasis_probability
            else phrase
            for phrase in phrases
        )

    drop_cap = render_tag("div.drop-cap", fill_template(rng, "@"), font_size=rng.uniform(2.5, 5))
    column_count = rng.choice((1, 2, 2, 3))
    heading = render_tag("h1", theme.sample_phrase(), font_size=rng.uniform(1.2, 3.5))
    paragraphs = [
        render_tag("p", render_paragraph()) for _ in range(rng.randint(1, 2) * column_count)
    ]
    return heading * (rng.random() < 0.4) + render_tag(
        "div",
        [drop_cap * (rng.random() < 0.15), *paragraphs],
        width=rng.uniform(13, 40 / column_count**0.8) * column_count,
        column_count=column_count,
        column_gap=rng.uniform(0.9, 1.4),
        text_align=rng.choice(("start", "start", "justify", "justify", "center")),
        line_height=f"{rng.uniform(1, 1.7):.2f}",
    )


def render_dense_text(theme: Theme) -> str:
    """Render uppercase text and digits with a gap of 1 or 2 pixels between lines."""
    rng = theme.rng
    rows = (
        " ".join(
            rng.choice((theme.sample_value(), theme.sample_phrase(1, 1).upper())) for _ in range(4)
        )
        for _ in range(rng.randint(6, 16))
    )
    leading = rng.uniform(0.77, 0.98) if theme.text_style.language in CASED_LANGUAGES else 1.1
    return render_tag(
        "div.nowrap", (render_tag("div", row) for row in rows), line_height=f"{leading:.2f}"
    )


def render_decorated_text(theme: Theme) -> str:
    rng = theme.rng
    return "".join(
        render_tag(
            "p.nowrap",
            rng.choice((theme.sample_phrase(1, 5), theme.sample_value())),
            text_decoration=f"{rng.choice(('line-through', 'line-through', 'underline'))} "
            f"{rng.choice(('solid', 'solid', 'double', 'wavy', 'dotted'))} "
            f"{rng.uniform(0.05, 0.13):.2f}em {rng.choice(('', '', 'var(--accent)'))}",
        )
        for _ in range(rng.randint(2, 6))
    )


def render_receipt(theme: Theme) -> str:
    rng = theme.rng
    separator = render_tag("div.distractor.clipped", rng.choice("-=*._") * 80)
    bars = (render_tag("div.bar", width=rng.uniform(0.05, 0.3), height=2.5) for _ in range(30))

    def render_item() -> str:
        quantity = render_tag("div", fill_template(rng, rng.choice(("#", "!", "# x"))))
        price = render_tag(
            "div", theme.sample_value("money"), font_size=rng.choice((1.0,) * 6 + (1.7,))
        )
        return render_tag(
            "div.row", [quantity, render_tag("div.grow", theme.sample_phrase(1, 2)), price], gap=1.5
        )

    row_renderers = (
        render_item,
        render_item,
        render_item,
        render_item,
        lambda: separator,
        lambda: render_tag("div", theme.sample_phrase(2, 3)),
    )
    return render_tag(
        "div.nowrap",
        [
            *(rng.choice(row_renderers)() for _ in range(rng.randint(6, 18))),
            render_tag("div.row", bars, gap=0.12),
        ],
        font_family=f"'{rng.choice((*MONOSPACE_FAMILIES, 'DotGothic16', 'Nimbus Sans Narrow'))}'",
        text_transform=rng.choice(("uppercase", "none")),
        line_height=f"{rng.uniform(1, 1.5):.2f}",
    )


def render_form(theme: Theme) -> str:
    rng = theme.rng
    box_size = rng.uniform(1.2, 2.1)
    font_family = (
        f"'{rng.choice((*MONOSPACE_FAMILIES, theme.family.replace(chr(39), ''), 'Humor Sans'))}'"
    )

    def render_comb_field() -> str:
        text = fill_template(
            rng, rng.choice(("@@@@@@@@", "########", "#### #### ##", "!!!!!!", "@@ ###"))
        )
        letters = text.ljust(rng.randint(6, 14)).replace(" ", "\N{NO-BREAK SPACE}")
        boxes = (
            render_tag("span.box", c, width=box_size, line_height=box_size + 0.2) for c in letters
        )
        return render_tag("div.nowrap", boxes, font_family=font_family, direction="ltr")

    def render_field() -> str:
        content = rng.choice(
            (theme.sample_value(), theme.sample_phrase(), render_tag("i.distractor", "•" * 8), "")
        )
        return render_tag(
            rng.choice(("div.field", "div.blank")), content, min_width=rng.uniform(3, 14)
        )

    def render_options() -> str:
        checkbox = render_tag("div.checkbox", border_radius=rng.choice((0.0, 1.0)))
        options = (
            render_tag("div.row", [checkbox, render_tag("div", theme.sample_phrase(1, 1))], gap=0.4)
            for _ in range(3)
        )
        return render_tag("div.row", options, gap=1.2)

    rows = (
        render_tag(
            "div.row",
            [render_tag("div.grow", theme.sample_phrase(1, 2)), render_input()],
            gap=2.0,
            margin=0.7,
        )
        for render_input in rng.choices(
            (render_comb_field, render_comb_field, render_field, render_field, render_options),
            k=rng.randint(3, 7),
        )
    )
    return render_tag("div.nowrap", rows)


def render_fractions(theme: Theme) -> str:
    rng, leading = theme.rng, f"{theme.rng.uniform(1, 1.4):.2f}"

    def render_term() -> str:
        numerator, denominator = (
            fill_template(rng, rng.choice(("#", "#", "!", "##", "~", "#~"))) for _ in range(2)
        )
        fraction = render_tag(
            "div.fraction",
            [render_tag("div", numerator), render_tag("div", denominator)],
            line_height=leading,
        )
        return fraction + render_tag("div", rng.choice("+−=×"))

    rows = (
        render_tag(
            "div.row", (render_term() for _ in range(rng.randint(2, 5))), gap=rng.uniform(0.5, 1.2)
        )
        for _ in range(rng.randint(1, 4))
    )
    return render_tag("div.stack", rows, gap=1.0)


def render_vertical_text(theme: Theme) -> str:
    """Render Chinese or Japanese columns, sometimes with furigana or in a speech balloon."""
    rng, cjk_theme = theme.rng, Theme.sample(theme.rng, "chinese")
    kana_probability, furigana_probability = rng.choice((0, 0.5, 0.6, 0.8)), rng.choice((0, 0.4))

    def render_run() -> str:
        kana = "".join(rng.choices(_KANA, k=rng.randint(2, 4)))
        if rng.random() < kana_probability:
            return kana + rng.choice(("", "", "", "、", "。", "ー"))
        kanji = "".join(c for c in cjk_theme.sample_phrase(2, 2) if not c.isascii())[
            : rng.randint(1, 3)
        ]
        return (
            render_tag("ruby", [kanji, render_tag("rt", kana)])
            if rng.random() < furigana_probability
            else kanji
        )

    columns = (
        render_tag("div", (render_run() for _ in range(rng.randint(2, 6))))
        for _ in range(rng.randint(2, 7))
    )
    return render_tag(
        rng.choice(("div.nowrap", "div.nowrap.balloon")),
        columns,
        writing_mode=rng.choice(("vertical-rl",) * 5 + ("horizontal-tb",)),
        direction="ltr",
        font_family=f"'{rng.choice(('Noto Sans CJK JP', 'Noto Serif CJK JP', cjk_theme.family))}'",
        font_size=rng.uniform(1, 1.6),
        line_height=f"{rng.uniform(1.15, 1.8):.2f}",
    )

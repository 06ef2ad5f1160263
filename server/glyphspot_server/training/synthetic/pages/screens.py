"""User interface sections as HTML: code, chats, menus, cards, charts, keypads and displays."""

from html import escape

from ..compositing import sample_color, sample_contrasting_color
from ..random_strings import fill_template, sample_code_line
from .markup import render_tag
from .theme import MONOSPACE_FAMILIES, Theme, format_css_color

_SEGMENT_FAMILIES = ("DSEG7 Classic", "DSEG7 Modern", "DSEG7 Classic Mini", "DSEG14 Classic")


def render_code(theme: Theme) -> str:
    """Render an editor with line numbers, or a terminal."""
    rng, latin_theme = theme.rng, Theme.sample(theme.rng, "latin")
    colors = [
        format_css_color(theme.foreground),
        *(format_css_color(sample_contrasting_color(rng, theme.background, 70)) for _ in range(3)),
    ]
    shell = rng.random() < 0.3
    first_line_number = rng.choice((1, 1, 95, 1100))
    gutter = rng.uniform(1.1, 3)

    def render_row(line_number: int) -> str:
        identifiers = [latin_theme.text_style.sample_words(rng, 1)[0].lower() for _ in range(3)]
        words = sample_code_line(rng, identifiers, shell=shell).split()
        text = " ".join(
            render_tag("span", escape(word), color=rng.choice(colors)) for word in words
        )
        if shell:
            return render_tag("div", text)
        code_cell = render_tag("div", text, padding_left=2.4 * rng.randint(0, 2))
        number_cell = render_tag("div.muted", str(line_number), width=2.5, text_align="right")
        return render_tag("div.row", [number_cell, code_cell], gap=gutter)

    return render_tag(
        "div.nowrap",
        map(render_row, range(first_line_number, first_line_number + rng.randint(6, 22))),
        font_family=f"'{rng.choice(MONOSPACE_FAMILIES[:4])}'",
        direction="ltr",
        line_height=f"{rng.uniform(1.1, 1.7):.2f}",
    )


def render_chat(theme: Theme) -> str:
    rng = theme.rng

    def render_bubble() -> str:
        message = rng.choice(
            (
                theme.sample_phrase(1, 9),
                theme.sample_phrase(1, 1),
                theme.sample_value("runs"),
                theme.sample_value(),
            )
        )
        timestamp = render_tag("div.time", [fill_template(rng, "#:##"), theme.sample_icon(0.2)]) * (
            rng.random() < 0.5
        )
        selector = rng.choice(("div.bubble.shaded", "div.bubble.accented.outgoing"))
        return render_tag(
            selector, [render_tag("div", [message, " ", theme.sample_icon(0.15)]), timestamp]
        )

    return render_tag(
        "div.stack", (render_bubble() for _ in range(rng.randint(3, 10))), gap=0.6, width=22.0
    )


def render_menu(theme: Theme) -> str:
    """Render a sidebar, a list or a row of tabs."""
    rng, icon_probability = theme.rng, theme.rng.choice((0, 1, 1))
    gap, padding = rng.uniform(0.3, 0.9), rng.uniform(0.15, 0.7)

    def render_entry() -> str:
        badge_text = rng.choice(
            (fill_template(rng, "#"), fill_template(rng, "##"), theme.sample_phrase(1, 1))
        )
        badge = render_tag("div.badge.accented", badge_text) * (rng.random() < 0.25)
        children = [
            theme.sample_icon(icon_probability),
            render_tag("div.grow", theme.sample_phrase(1, 2)),
            badge,
            theme.sample_icon(0.15),
        ]
        modifier = rng.choices(("", ".accented", ".shaded", ".muted"), (6, 1, 1, 2))[0]
        return render_tag(f"div.row{modifier}", children, gap=gap, padding=f"{padding:.2f}em 0.7em")

    layout = rng.choice(("div.stack.nowrap", "div.row.nowrap"))
    return render_tag(layout, (render_entry() for _ in range(rng.randint(3, 10))))


def render_toolbar(theme: Theme) -> str:
    rng = theme.rng
    repeated_icon = theme.sample_icon()
    icons = (
        rng.choice((repeated_icon, theme.sample_icon(), theme.sample_icon()))
        for _ in range(rng.randint(3, 12))
    )
    return render_tag(
        rng.choice(("div.row", "div.row", "div.stack")), icons, gap=rng.uniform(0.1, 1.5)
    )


def render_card(theme: Theme) -> str:
    rng = theme.rng
    avatar = render_tag(
        "div.avatar.accented",
        rng.choice((fill_template(rng, "@"), fill_template(rng, "@@"), theme.sample_icon())),
    )
    name = render_tag(
        "div",
        [
            render_tag("h1", theme.sample_phrase(1, 2)),
            render_tag("div.muted", theme.sample_value("private")),
        ],
    )
    children = [
        render_tag("div.row.nowrap", [avatar, name], gap=0.7),
        render_tag("div.photo", width=rng.uniform(8, 20), height=rng.uniform(4, 12)),
        render_tag("h1.nowrap", theme.sample_value(), font_size=rng.uniform(1.5, 4)),
        render_tag(
            "div.shaded", render_tag("div.accented", width=f"{rng.randint(5, 95)}%", height=0.5)
        ),
        render_tag("p", theme.sample_phrase(4, 16), max_width=22.0, font_size=rng.uniform(0.8, 1)),
        render_tag(
            "div.row.nowrap",
            (render_tag("div.button.accented", theme.sample_phrase(1, 2)) for _ in "12"),
            gap=1.0,
        ),
        render_toolbar(theme),
    ]
    return render_tag("div.stack.card", rng.sample(children, rng.randint(2, 5)), gap=0.6)


def render_chart(theme: Theme) -> str:
    rng, width = theme.rng, theme.rng.uniform(0.15, 1.5)
    kind = rng.choice(("digits", "integers", "letters", "dates", "measurements"))
    y_axis = render_tag(
        "div.stack", (render_tag("div", theme.sample_value("integers")) for _ in range(4)), gap=0.9
    )
    bars = (
        render_tag(
            "div.stack",
            [
                render_tag("div.accented", width=width, height=rng.uniform(0.5, 8)),
                render_tag("div", theme.sample_value(kind)),
            ],
            align_items="center",
        )
        for _ in range(rng.randint(4, 10))
    )
    return render_tag("div.row.nowrap", [y_axis, *bars], gap=rng.uniform(1.1, 2), align_items="end")


def render_keypad(theme: Theme) -> str:
    """Render a grid like a keypad, a calendar or a puzzle."""
    rng, column_count, key_size = theme.rng, theme.rng.randint(3, 9), theme.rng.uniform(2, 3.5)
    template = rng.choice(("#", "#", "@", "~", "##"))
    selector = rng.choice(("div.key", "div.key.shaded", "div.key.field"))
    keys = (
        render_tag(
            selector,
            fill_template(rng, template) if rng.random() < 0.85 else theme.sample_icon(0.5),
            width=key_size,
            height=key_size,
        )
        for _ in range(column_count * rng.randint(2, 6))
    )
    return render_tag(
        "div", keys, display="grid", grid_template_columns=f"repeat({column_count},auto)", gap=0.3
    )


def render_segment_display(theme: Theme) -> str:
    """Render a meter or a clock with seven-segment digits."""
    rng, size = theme.rng, theme.rng.uniform(1.5, 6)
    panel_color = sample_color(rng) if rng.random() < 0.6 else theme.background
    templates = ("###", "##", "!!#", "#!", "##:##", "##.#", "#", "####.##")
    readouts = (
        render_tag("div", fill_template(rng, rng.choice(templates)), font_size=size, margin=0.25)
        for _ in range(rng.randint(1, 3))
    )
    panel = render_tag(
        "div.field",
        readouts,
        font_family=f"'{rng.choice(_SEGMENT_FAMILIES)}'",
        font_weight=rng.choice((300, 400, 700)),
        font_style=rng.choice(("normal", "italic")),
        letter_spacing=size * rng.choice((0, rng.uniform(0, 0.25))),
        text_align="right",
        background=format_css_color(panel_color),
        color=format_css_color(sample_contrasting_color(rng, panel_color, 60)),
    )
    return render_tag(
        "div.row.nowrap",
        [render_tag("div", theme.sample_phrase(1, 1)), panel],
        gap=1.5,
        direction="ltr",
    )


def render_headline(theme: Theme) -> str:
    """Render one character or word in a very large font size."""
    rng = theme.rng
    short_token = fill_template(rng, rng.choice(("#", "1", "7", "@", "~", "##")))
    text = short_token if rng.random() < 0.7 else theme.sample_phrase(1, 1)
    return render_tag(
        "div.nowrap", text, font_size=rng.uniform(1.5, 10), padding=rng.uniform(0.1, 0.6)
    )

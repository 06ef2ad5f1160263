"""Building HTML strings."""

from collections.abc import Iterable


def render_tag(name: str, content: str | Iterable[str] = "", **style: object) -> str:
    """`name` may end in classes, as in "div.row.shaded". Floats in `style` are in em."""
    name, *classes = name.split(".")
    declarations = "".join(
        f"{key.replace('_', '-')}:{f'{value:.2f}em' if isinstance(value, float) else value};"
        for key, value in style.items()
    )
    return f'<{name} class="{" ".join(classes)}" style="{declarations}">{"".join(content)}</{name}>'

"""Markdown formatting for the experiments' report."""

import platform
import re
import textwrap
from pathlib import Path

VARIANTS = ("printed", "tuned")


def format_table(header, rows):
    all_rows = [header, ["---"] * len(header), *rows]
    return ["| " + " | ".join(map(str, row)) + " |" for row in all_rows]


def format_claim(statement, is_reproduced, measurement):
    """`is_reproduced` means that the printed variant reaches the stated value, at no tolerance."""
    outcome = "Reproduced" if is_reproduced else "Not reproduced"
    return f"- {statement} **{outcome}**: {measurement}."


def format_section(title, *blocks):
    """Each block is a paragraph to wrap, or a list of lines: table rows or claims."""
    texts = [
        textwrap.fill(block, 100) if isinstance(block, str) else "\n".join(block)
        for block in blocks
    ]
    return "\n\n".join([f"## {title}", *texts]) + "\n"


def get_processor_name():
    cpuinfo_path = Path("/proc/cpuinfo")
    match = cpuinfo_path.exists() and re.search(r"model name\s*: (.+)", cpuinfo_path.read_text())
    return match[1] if match else platform.machine()

"""Extracts the examples of the manual, so that tests can run them."""

import re

from build_scripts.paths import ROOT


def list_migration_examples(*headings):
    """Return the code in the last column of the tables under `headings` in migrating.md."""
    page = (ROOT / "docs" / "using" / "migrating.md").read_text()
    sections = dict(section.split("\n", 1) for section in page.split("\n## "))
    text = "".join(sections[heading] for heading in headings)
    examples = re.findall(r"\| `([^`]+)` \|$", text, re.MULTILINE)
    assert examples
    return examples

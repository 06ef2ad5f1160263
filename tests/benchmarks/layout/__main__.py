"""Layout accuracy on generated pages: python -m tests.benchmarks.layout [--held-out]

Thresholds are tuned on the 200 development pages only. The other 100 are for reporting.
"""

from collections import defaultdict

import click
import numpy as np

from .metrics import PageScore, score_pages
from .pages import DEVELOPMENT_SEEDS, HELD_OUT_SEEDS


def format_accuracy(is_correct: list[bool]) -> str:
    return f"{np.mean(is_correct):.1%} of {len(is_correct)}" if is_correct else ""


@click.command()
@click.option("--held-out", is_flag=True, help="Score the 100 pages that were not tuned on.")
def main(held_out: bool) -> None:
    scores_by_group: dict[str, list[PageScore]] = defaultdict(list)
    for page, score in score_pages(HELD_OUT_SEEDS if held_out else DEVELOPMENT_SEEDS):
        for group in ("all", f"kind: {page.kind}", f"image: {page.degradation}"):
            scores_by_group[group].append(score)
    click.echo("| Pages | Paragraphs | Cells | Paragraphs, with kind |\n| --- | --- | --- | --- |")
    for group, scores in sorted(scores_by_group.items()):
        accuracies = (
            format_accuracy([value for units in metric for value in units.values()])
            for metric in zip(*scores, strict=True)
        )
        click.echo(f"| {group} | {' | '.join(accuracies)} |")


if __name__ == "__main__":
    main()

"""The labeled datasets, which are outside the repository since they may not be redistributed."""

import json
import subprocess
import sys

import pytest

from build_scripts.paths import ROOT
from tests.support.servers import ENVIRONMENT, GLYPHSPOT_COMMAND

DATA_DIRECTORY = ROOT.parent / "shared" / "data"
requires_data = pytest.mark.skipif(
    not DATA_DIRECTORY.is_dir(), reason="../shared/data does not exist"
)


def score_redaction(directory, output_directory, *options):
    """Redact a labeled directory with the command, and return the reference scorer's report."""
    command = [*GLYPHSPOT_COMMAND, "detect", directory, "--save=hidden", "--out", output_directory]
    subprocess.run([*command, *options], env=ENVIRONMENT, check=True, stdout=subprocess.DEVNULL)
    scorer_path = DATA_DIRECTORY.parent / "tools" / "score_hiding.py"
    report = subprocess.check_output([sys.executable, scorer_path, directory, output_directory])
    print(f"\n{directory.parent.name}: {report.decode()}")
    return json.loads(report)

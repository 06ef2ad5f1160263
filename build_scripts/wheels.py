"""Build the sdist and the manylinux wheels: `python -m build_scripts.wheels [DIRECTORY]`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from build_scripts.paths import ROOT

ARCHITECTURES = ("x86_64", "aarch64")


def build_distributions(output_directory: Path) -> None:
    """Build each wheel from the sdist, so that no build output of the checkout enters it."""
    compilers = {architecture: f"{architecture}-linux-gnu-gcc" for architecture in ARCHITECTURES}
    if missing_compilers := [name for name in compilers.values() if not shutil.which(name)]:
        sys.exit(f"The wheels need {missing_compilers[0]}, which build_scripts/check.sh installs.")
    output_directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        build_directory = Path(name)
        _run_module("build", "--sdist", "--no-isolation", "--outdir", build_directory, ROOT)
        (sdist,) = build_directory.glob("*.tar.gz")
        shutil.unpack_archive(sdist, build_directory)
        source_directory = build_directory / sdist.name.removesuffix(".tar.gz")
        for architecture, compiler in compilers.items():
            wheel = _build_wheel(source_directory, architecture, compiler)
            # It tags the wheel with the oldest glibc that has every symbol that the library uses.
            _run_module("auditwheel", "repair", "--wheel-dir", output_directory, wheel)
        shutil.copy(sdist, output_directory)


def _build_wheel(source_directory: Path, architecture: str, compiler: str) -> Path:
    # Without isolation, since pip would install the build's own requirements for the target too.
    environment = {"CC": compiler, "_PYTHON_HOST_PLATFORM": f"linux-{architecture}"}
    _run_module("build", "--wheel", "--no-isolation", source_directory, environment=environment)
    (wheel,) = source_directory.glob(f"dist/*_{architecture}.whl")
    return wheel


def _run_module(*arguments: str | Path, environment: dict[str, str] | None = None) -> None:
    # auditwheel looks for patchelf on PATH, which holds it only if the environment is activated.
    search_path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = os.environ | {"PATH": search_path} | (environment or {})
    subprocess.run([sys.executable, "-m", *arguments], env=variables, check=True)


if __name__ == "__main__":
    build_distributions(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist")

#!/usr/bin/env bash
# Install what is missing, then run every check. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
PATH="$PWD/.venv/bin:$PATH:$PWD/build/tools/bin"

print_step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }
has_command() { command -v "$1" >/dev/null; }

install_debian_packages() {
    local missing_packages=() sudo_prefix=() package
    for package in chromium clang emscripten firefox-esr libclang-rt-dev poppler-utils \
        gcc libc6-dev gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user \
        webkit2gtk-driver xvfb gstreamer1.0-plugins-good gstreamer1.0-libav ffmpeg \
        $(cat server/glyphspot_server/training/synthetic/font-packages.txt); do
        dpkg-query --show --showformat='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing_packages+=("$package")
    done
    [ ${#missing_packages[@]} -gt 0 ] || return 0
    [ "$(id -u)" -eq 0 ] || sudo_prefix=(sudo)
    "${sudo_prefix[@]}" apt-get update -qq
    "${sudo_prefix[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "${missing_packages[@]}" >/dev/null
}

print_step "System packages"
if has_command apt-get; then
    install_debian_packages
else
    echo "apt-get not found. docs/developing/development.md lists the packages to install."
fi
# Debian has no geckodriver. Without it the Firefox tests skip, or in CI fail.
if ! has_command geckodriver && has_command micromamba; then
    micromamba create --quiet --yes --prefix "$PWD/build/tools" --channel conda-forge geckodriver
fi
# The Arm wheel is tested with this Python, under QEMU.
if [ ! -d build/arm-python ] && has_command micromamba && has_command qemu-aarch64; then
    micromamba create --quiet --yes --prefix "$PWD/build/arm-python" --channel conda-forge \
        --platform linux-aarch64 python=3.15
fi

print_step "Build"
python3 -m build_scripts.prerequisites
[ -x .venv/bin/python ] || python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check --editable ".[dev,train]"

print_step "C, with warnings as errors"
python -m build_scripts.native
python -m build_scripts.wasm --check

print_step "Linters and types"
git ls-files -z '*.[ch]' | xargs -0 clang-format --dry-run --Werror
ruff check
ruff format --check
mypy
npm run --silent lint

print_step "Tests"
pytest --durations=10 "$@"

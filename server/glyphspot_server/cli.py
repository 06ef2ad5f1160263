"""The `glyphspot` command."""

import atexit
import gc
from collections.abc import Iterator, Mapping
from importlib import import_module

import click

# Command name -> (module in `commands`, attribute).
_COMMANDS = {
    "detect": ("detect", "detect_command"),
    "eval": ("evaluate", "eval_command"),
    "export": ("serve", "export_command"),
    "read": ("read", "read_command"),
    "serve": ("serve", "serve_command"),
    "train": ("train", "train_command"),
}


class _LazyCommands(Mapping[str, click.Command]):
    """Imports only the command that runs: for one image, imports take longer than detection."""

    def __getitem__(self, name: str) -> click.Command:
        module_name, attribute_name = _COMMANDS[name]
        module = import_module(f".commands.{module_name}", __package__)
        command: click.Command = getattr(module, attribute_name)
        return command

    def __iter__(self) -> Iterator[str]:
        return iter(_COMMANDS)

    def __len__(self) -> int:
        return len(_COMMANDS)


@click.group(
    commands=_LazyCommands(),
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="glyphspot")
def main() -> None:
    """Detect, recognize (OCR) and redact text in images, in any script and at any angle."""
    if not gc.isenabled():  # the command's modules are now imported
        gc.freeze()
        gc.enable()


def run_main() -> None:
    """The process's entry point. It skips garbage collection during imports and at exit.

    Those collections free almost nothing, and take as long as the detection in a small image.
    """
    gc.disable()
    atexit.register(gc.freeze)
    main(prog_name="glyphspot")

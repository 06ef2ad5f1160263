"""The subcommands of `glyphspot`, and their shared helpers."""

"""The server and the `glyphspot` command."""

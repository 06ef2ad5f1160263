"""Synthetic pages: screenshots, tables, forms and displays, rendered and measured by Chromium."""

from .generator import PageGenerator, SyntheticPage, open_page_generator

__all__ = ["PageGenerator", "SyntheticPage", "open_page_generator"]

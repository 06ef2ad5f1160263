"""Generates the images that the page and the README show."""

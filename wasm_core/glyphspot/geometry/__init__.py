"""Geometry of text boxes: transforms, overlaps, grouping and NMS. It reads no pixels."""

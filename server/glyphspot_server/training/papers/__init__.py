"""Training of the region and line classifiers of FASText and FASTroke."""

from .train import train_papers

__all__ = ["train_papers"]

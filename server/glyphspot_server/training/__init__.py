"""Training: from labeled and synthetic images to model files."""

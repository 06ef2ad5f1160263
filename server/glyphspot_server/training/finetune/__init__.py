"""Fine-tuning trained models on a small dataset of the user's."""

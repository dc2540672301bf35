"""The item model, and deck files to items and back."""

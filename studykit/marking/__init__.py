"""A typed answer and a key give a verdict."""

"""A template and a seed give a variant."""

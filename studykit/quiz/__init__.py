"""Quiz files, versions, grading and item analysis."""

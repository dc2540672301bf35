"""Scheduling, the day's queue, exam plans and progress."""

"""The proof-reading that `studykit check` runs."""

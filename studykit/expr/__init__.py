"""The expression language shared by templates, typed answers and the calculator."""

"""Markdown, math and figures for the terminal, HTML and Typst."""

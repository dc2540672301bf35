"""LaTeX math, read once into a tree that the terminal, MathML and Typst writers share."""

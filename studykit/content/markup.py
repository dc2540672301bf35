"""Markdown that is put together by a program: where it holds math or code, and where emphasis works."""

import re

# Each alternative gives up at the next opener of its own kind, which keeps the search linear.
_VERBATIM = re.compile(
    r"""(?P<math>
        \$\$(?:[^$\\]|\\.|\$(?!\$))++\$\$
      | \$(?![\s$])(?:[^$\\\n]|\\.|\n(?!\n))++(?<!\s)\$(?!\d)
      | \$(?!\d)(?=[^$\n]*?[\\^_=<>])(?:[^$\\\n]|\\.)++\$(?![\w\\])
      | \\\((?:[^\\]|\\[^()])*+\\\)
      | \\\[(?:[^\\]|\\[^\[\]])*+\\\]
    )
    | (?P<code>```(?:[^`]|`(?!``))*+```+|``(?:[^`]|`(?!`))++``|`[^`]++`)
    | \\.""",
    re.VERBOSE | re.DOTALL,
)


def verbatim_spans(text: str) -> list[tuple[int, int, str]]:
    """The start, end and kind ("math" or "code") of each, delimiters included."""
    return [(*found.span(), found.lastgroup) for found in _VERBATIM.finditer(text) if found.lastgroup]


def emphasized(text: str, stars: str, before: str, after: str) -> str:
    """The text between the stars, or bare where its neighbouring characters would make them show."""
    core = text.strip()
    if not core or "\n" in core or "$$" in core or stars in core or core.endswith("\\"):
        return text
    before, after = before if text[0] == core[0] else " ", after if text[-1] == core[-1] else " "
    if "*" in (before, after, core[0], core[-1]) or before == "\\":
        return text
    if (before.isalnum() and not core[0].isalnum()) or (after.isalnum() and not core[-1].isalnum()):
        return text
    return text.replace(core, f"{stars}{core}{stars}", 1)

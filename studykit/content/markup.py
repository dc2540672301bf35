"""Where Markdown holds math or code, inside which its usual rules do not apply."""

import re

# Each alternative gives up at the next opener of its own kind, which keeps the search linear.
_VERBATIM = re.compile(
    r"""(?P<math>
        \$\$(?:[^$\\]|\\.|\$(?!\$))++\$\$
      | \$(?![\s$])(?:[^$\\\n]|\\.|\n(?!\n))++(?<!\s)\$(?!\d)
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

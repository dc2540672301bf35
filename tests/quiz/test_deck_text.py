"""A deck's text in exported Markdown, as a viewer that allows raw HTML shows it."""

import pytest
from markdown_it import MarkdownIt

DECK = """# X
## Y
```given
k = randint(2, 9)
```
If a <b and c> d, <script>go()</script> \x1b[2J for $5 <i>or</i> $6, $a<b$, `<b>`,
<https://example.org>, @{k}.

Q: k?
```answer
integer a = k
```
A: <!-- plain --> It is @{k}.
"""


@pytest.mark.parametrize("command", ["export", "problems"])
def test_what_looks_like_html_stays_text(desk, command):
    desk.write("x.md", DECK)
    if command == "export":
        (path,) = desk.export("x.md", versions=1).glob("instructor/*.md")
        text = path.read_text("utf-8")
    else:
        text = desk.run("problems", "x.md", "-n", 1, "--answers", "--to", "markdown").stdout
    shown = MarkdownIt("commonmark").render(text)
    assert "a &lt;b and c&gt; d, &lt;script&gt;" in shown and "$5 &lt;i&gt;or" in shown and "&lt;!--" in shown
    assert "$a<b$" in text and "<code>&lt;b&gt;</code>" in shown and 'href="https://example.org"' in shown
    assert "\x1b" not in text

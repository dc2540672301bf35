"""How each role of block looks on a page."""

from collections.abc import Iterable

from textual.content import Content

from studykit.activities.view import Block
from studykit.tui.widgets.bars import MUTED, meter, words
from studykit.tui.widgets.page import Passage
from studykit.tui.widgets.rows import cell

# Role: the form of its label, the label's style, and the text's.
_LOOKS = {
    "text": ("{} ", "bold $primary", ""),
    "sentence": ("{} ", "bold", ""),
    "lead": ("{:<12}", MUTED, "bold $primary"),
    "fact": ("{:<12}", MUTED, ""),
    "done": ("{} ", "bold $success", "bold $success"),
    "warning": ("{} ", "bold $error", "$warning"),
    "hint": ("{:<6}  ", "bold $warning", ""),
    "step": ("{:<13}", "bold $primary", ""),
    "given": ("{}  ", MUTED, ""),
    "checking": ("… {:<11}", MUTED, ""),
    "correct": ("✓ {:<11}", "bold $success", ""),
    "line": ("✓ {:<11}", "$success", ""),
    "incorrect": ("✗ {:<11}", "bold $error", ""),
    "shown": ("→ {:<11}", "bold $warning", ""),
    "key": ("  {:<11}", MUTED, ""),
    "rule": ("  {:<11}", MUTED, ""),
    "answer": ("{:<8}", "bold $success", ""),
    "slip": ("{:<8}", "$error", ""),
}
_CLOSE = ("key", "rule", "remark", "slip", "fact", "calculation")  # No blank line comes before these.


def heading(text: str, note: str = "") -> Passage:
    return Passage(words(text, "bold $primary") + words(f"  {note}" if text and note else note, MUTED))


def passages(blocks: Iterable[Block]) -> list[Passage]:
    made, before = [], ""
    for block in blocks:
        joined = block.role in _CLOSE or before == block.role in ("hint", "line", "meter")
        made.append(_passage(block)._replace(joined=joined))
        before = block.role
    return made


def _passage(block: Block) -> Passage:
    text = block.text if block.markdown else words(block.text)
    match block.role:
        case "heading" | "lesson":
            return heading(block.text, block.label)
        case "solution":
            return Passage(text, Content.styled("│ ", "$primary"), ruled=True)
        case "remark":
            return Passage(text, Content.blank(13), "$warning")
        case "calculation":
            style = {"✗": "$warning", "→": "bold", "…": MUTED}.get(block.text[0], "")
            return Passage(words(f"{block.label}  ") + words(block.text, style))
        case "meter":
            return Passage(
                cell(words(block.label), 40) + " " + meter(block.share, 16) + words(f"  {block.text}", MUTED)
            )
    form, label_style, style = _LOOKS[block.role]
    return Passage(text, words(block.label and form.format(block.label), label_style), style)

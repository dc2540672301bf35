"""Papers as Word documents."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import docx
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT, WD_TABLE_ALIGNMENT
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt
from docx.text.paragraph import Paragraph

from studykit.exporters.papers.folder import Writer
from studykit.exporters.papers.layout import Box, Options, Piece, SetQuestion, Sheet, Solution, Space
from studykit.exporters.papers.requests import Frame
from studykit.render.document import Table, Text
from studykit.render.images import Assets
from studykit.render.word import ALIGNS, INDENT, Typist, add_picture, bare_table, formatted

_SIZES = {"a4": (21, 29.7), "letter": (21.59, 27.94), "legal": (21.59, 35.56)}
_MARGIN, _WIDTH, _BRACKET = 2, 17, 0.25


class _Word(Writer):
    suffix = ".docx"

    def save(self, sheet: Sheet, path: Path) -> None:
        typist = Typist(_blank(sheet), Assets(sheet.folder, "png"))
        _front(typist, sheet)
        for section in sheet.sections:
            for question in section.questions:
                start = len(body := typist.target.element.body) - 1
                if question is section.questions[0]:
                    if section.title:
                        _heading(typist, section.title, 1)
                    replace(typist, keep=True).text(section.instructions)
                _question(Typist(typist.target, Assets(question.folder, "png"), INDENT, keep=True), question)
                first = next(each for each in body[start:] if each.tag == qn("w:p"))
                form = Paragraph(first, typist.target).paragraph_format
                form.space_before = Pt(14)
                form.page_break_before = question.new_page if question.number > 1 else bool(sheet.cover)
        for table in sheet.tables:
            replace(typist, keep=True).text(table.caption)
            typist.table(_plain_table(table.rows, "r"), size=8 if len(table.rows[0]) < 12 else 6.5)
        typist.target.save(str(path))


export = _Word().export


def _element(name: str, **values: object) -> Any:
    return OxmlElement(f"w:{name}", {qn(f"w:{key}"): str(value) for key, value in values.items()})


def _blank(sheet: Sheet) -> Any:
    document: Any = docx.Document()
    about, page, style = document.core_properties, document.sections[0], document.styles["Normal"]
    about.title, about.author, about.comments = sheet.title[:255], "", ""
    page.page_width, page.page_height = map(Cm, _SIZES[sheet.size])
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(_MARGIN)
    style.font.name, style.font.size = "Times New Roman", Pt(sheet.look.font_size or 11)
    style.paragraph_format.space_after, style.paragraph_format.line_spacing = Pt(5), 1
    style.element.rPr.append(_element("lang", val=sheet.say.code))
    footer, version = page.footer.paragraphs[0], sheet.code and f"{sheet.say('Version')} {sheet.code}    "
    footer.alignment, footer.style.font.size = ALIGNS["r"], Pt(8)
    footer.add_run(version)
    for words, field in zip(sheet.say("Page {} of {}").split("{}"), ("PAGE", "NUMPAGES", ""), strict=True):
        footer.add_run(words)
        if field:
            footer._p.append(_element("fldSimple", instr=field))
    return document


def _heading(typist: Typist, text: str, level: int) -> Any:
    paragraph = replace(typist, keep=True).paragraph()
    paragraph._p.pPr.append(_element("outlineLvl", val=level))
    font = paragraph.add_run(text).font
    font.bold, font.size = True, Pt(typist.target.styles["Normal"].font.size.pt * (1.2 if level else 1.6))
    return paragraph


def _front(typist: Typist, sheet: Sheet) -> None:
    say = sheet.say
    if sheet.look.logo:
        add_picture(typist.paragraph(), sheet.look.logo, "", height=Cm(1.4))
    title = _heading(typist, sheet.title, 0)
    title.paragraph_format.tab_stops.add_tab_stop(Cm(_WIDTH), WD_TAB_ALIGNMENT.RIGHT)
    title.add_run(sheet.code and f"\t{say('Version')} {sheet.code}")
    for text in filter(None, (sheet.subtitle, sheet.whose)):
        typist.paragraph().add_run(text)
    if line := sheet.identity:
        (paragraph := typist.paragraph()).paragraph_format.space_before = Pt(16)
        for word, text, length in (("Name", line.name, 22), ("ID", line.id, 11), ("Score", "", 4)):
            paragraph.add_run(f"{say(word)}: {text or '_' * length}   ")
        paragraph.add_run(f"/\u00a0{line.points}")
    typist.text(sheet.instructions)
    if sheet.cover:
        typist.text(sheet.cover.text)
        typist.table(_plain_table(sheet.cover.marks, "c"))


def _plain_table(rows: tuple[tuple[str, ...], ...], align: str) -> Table:
    return Table(tuple(tuple((Text(cell),) for cell in row) for row in rows), align * len(rows[0]))


def _question(typist: Typist, question: SetQuestion) -> None:
    number, stem = f"{question.number}.", question.stem
    if question.origin:
        stem = f"**{question.heading or question.number}** `{question.origin}`\n\n{stem}"
    if stem:
        typist.text(stem, number)
    for place, part in enumerate(question.parts):
        inner = replace(typist, indent=INDENT * (1 + bool(part.tag)), keep=not question.origin)
        tag = "\t".join(filter(None, ("" if stem or place else number, part.tag)))
        inner.text(part.front, tag)
        if part.points:
            (points := inner.paragraph()).alignment = ALIGNS["r"]
            points.add_run(f"[{part.points}]")
        for piece in part.below:
            _piece(inner, piece)
        replace(inner, keep=False).paragraph().paragraph_format.line_spacing = Pt(2)  # A page may end here.


def _piece(typist: Typist, piece: Piece) -> None:
    match piece:
        case Space(centimetres) if centimetres:
            typist.paragraph().paragraph_format.line_spacing = Cm(centimetres)
        case Box():
            _box(typist, piece)
        case Options(direction, _, lettered):
            typist.text(direction)
            for letter, text in lettered.items():
                replace(typist, indent=typist.indent + 2 * INDENT).text(text, f"○\t{letter}.")
        case Solution(text):
            typist.text(text)


def _box(typist: Typist, box: Box) -> None:
    middle = typist.copy_of(_frame(box.frame)).tr_lst[(box.frame.rows - 1) // 2]
    typist.line(Paragraph(middle.tc_lst[0][-1], typist.target), box.prompt)
    form = (request := typist.paragraph()).paragraph_format
    form.alignment, form.line_spacing = ALIGNS["r"], None if box.request else Pt(2)
    typist.line(request, box.request)


@lru_cache(maxsize=64)
def _frame(frame: Frame) -> Any:
    """A table, with a column for the prompt and one for each bracket."""
    bracket = 0.8 if frame.brackets == "()" else _BRACKET
    widths = [
        _WIDTH - 1 - frame.width - 2 * bracket,
        bracket,
        *[frame.width / frame.columns] * frame.columns,
        bracket,
    ]
    table = bare_table(widths, WD_TABLE_ALIGNMENT.RIGHT)
    for number in range(frame.rows):
        (row := table.add_row()).height = Cm(frame.height / frame.rows)
        _, left, *cells, right = row.cells
        ends = ["top"] * (number == 0) + ["bottom"] * (number == frame.rows - 1)
        for cell in cells:
            _borders(cell, ["top", "left", "bottom", "right"], "808080" if frame.brackets else "000000", 4)
        for cell, side, sign in zip((left, right), ("left", "right"), frame.brackets, strict=False):
            if frame.brackets == "[]":
                _borders(cell, [*ends, side], "000000", 12)
            else:
                cell.paragraphs[0].add_run(sign).font.size = Pt(26)
        for cell in row.cells:
            cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER
            formatted(cell.paragraphs[0], keep_with_next=True, alignment=ALIGNS["r"], space_after=0)
    return table._tbl


def _borders(cell: Any, sides: list[str], colour: str, eighths: int) -> None:
    borders = _element("tcBorders")
    for side in ("top", "left", "bottom", "right"):  # The order that the format demands.
        borders.extend([_element(side, val="single", sz=eighths, color=colour)] * (side in sides))
    cell._tc.get_or_add_tcPr().append(borders)

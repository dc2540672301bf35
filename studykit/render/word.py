"""Markdown as the paragraphs, tables and pictures of a Word document.

python-docx is slow to make an element, so each kind of paragraph, run and row is made once and copied.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import lru_cache
from io import BytesIO
from typing import Any

from docx.enum.table import WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.table import CT_Tbl
from docx.shared import Cm, Pt
from docx.table import Table
from docx.text.paragraph import Paragraph

from studykit.errors import StudykitError
from studykit.expr.figure import Figure
from studykit.render import document
from studykit.render.description import describe
from studykit.render.document import Block, Code, Image, Inlines, Listing, Math, Quote, Text, Unreadable
from studykit.render.images import Asset, Assets, is_remote
from studykit.render.latex import as_bitmap
from studykit.render.linear import inline_text
from studykit.render.markdown import parse
from studykit.render.math.omml import to_omml
from studykit.render.math.reader import read
from studykit.render.svg import printed_width
from studykit.render.tables import folded

ALIGNS = {"l": WD_ALIGN_PARAGRAPH.LEFT, "c": WD_ALIGN_PARAGRAPH.CENTER, "r": WD_ALIGN_PARAGRAPH.RIGHT}
INDENT = 0.8
_WIDEST, _CODE_FONT = 14, "Courier New"
_NOWHERE: Any = None


def add_picture(paragraph: Any, asset: Asset, alt: str, **size: int) -> None:
    shape = paragraph.add_run().add_picture(BytesIO(as_bitmap(asset).data), **size)
    if shape.width > Cm(_WIDEST):
        shape.width, shape.height = Cm(_WIDEST), shape.height * Cm(_WIDEST) // shape.width
    shape._inline.docPr.set("descr", alt)


def formatted(paragraph: Any, **settings: object) -> Any:
    for name, value in settings.items():
        setattr(paragraph.paragraph_format, name, value)
    return paragraph


def bare_table(widths: Sequence[float], alignment: WD_TABLE_ALIGNMENT) -> Any:
    """It has no rows, and is in no document. Widths are in centimetres."""
    table = Table(CT_Tbl.new_tbl(0, len(widths), Cm(sum(widths))), _NOWHERE)
    table.alignment, table.autofit = alignment, False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Cm(width)
    return table


@lru_cache(maxsize=256)
def _paragraph(indent: float, keep: bool, tag: str) -> Any:
    paragraph = formatted(_blank(), left_indent=Cm(indent), keep_with_next=keep)
    if tag:
        paragraph.add_run(f"{tag}\t")
        paragraph.paragraph_format.first_line_indent = Cm(-INDENT * (1 + tag.count("\t")))
        paragraph.paragraph_format.tab_stops.add_tab_stop(Cm(indent - INDENT))
    return paragraph._p


@lru_cache(maxsize=256)
def _table(widths: tuple[float, ...], aligns: str, gap: int) -> Any:
    """With one empty row."""
    table = bare_table(widths, WD_TABLE_ALIGNMENT.CENTER)
    table._tbl.tblStyle_val = "TableGrid"
    gaps = dict.fromkeys(("space_before", "space_after"), Pt(gap))
    for cell, align in zip(table.add_row().cells, aligns, strict=True):
        formatted(cell.paragraphs[0], alignment=ALIGNS[align], keep_with_next=True, **gaps)
    return table._tbl


@lru_cache(maxsize=2048)
def _run(text: str, styles: tuple[str, ...]) -> Any:
    run = _blank().add_run(text)
    for style in ("bold", "italic", "strike"):
        if style in styles:
            setattr(run.font, style, True)
    if "code" in styles:
        run.font.name = _CODE_FONT
    return run._r


@lru_cache(maxsize=2048)
def _formula(math: Math) -> Any:
    return to_omml(read(math.tex).row, math.display)


def _blank() -> Paragraph:
    return Paragraph(OxmlElement("w:p"), _NOWHERE)


@dataclass(frozen=True)
class Typist:
    """Adds to the end of `target`, `indent` centimetres in. With `keep`, it all stays with what follows."""

    target: Any
    assets: Assets
    indent: float = 0
    keep: bool = False

    def copy_of(self, model: Any) -> Any:
        self.target.element.body[-1].addprevious(element := deepcopy(model))
        return element

    def paragraph(self, tag: str = "") -> Any:
        """A `tag` hangs in the margin."""
        return Paragraph(self.copy_of(_paragraph(self.indent, self.keep, tag)), self.target)

    def text(self, markdown: str, tag: str = "") -> None:
        self.blocks(parse(markdown), tag)

    def line(self, paragraph: Any, markdown: str) -> None:
        """A short text, within a paragraph."""
        inlines = (leaf for leaf in document.leaves(parse(markdown)) if isinstance(leaf, Text | Math | Image))
        self.inlines(paragraph, tuple(Math(i.tex) if isinstance(i, Math) else i for i in inlines))

    def blocks(self, blocks: document.Blocks, tag: str = "") -> None:
        if tag and not (blocks and isinstance(blocks[0], document.Paragraph)):
            replace(self, keep=True).paragraph(tag)
        for place, block in enumerate(blocks):
            self.block(block, "" if place else tag)

    def block(self, block: Block, tag: str) -> None:
        inner = replace(self, indent=self.indent + INDENT)
        match block:
            case document.Paragraph(content, level):
                self.prose(content, tag, bold=level > 0)
            case Code(text):
                self.paragraph().add_run(text).font.name = _CODE_FONT
            case Quote(blocks):
                inner.blocks(blocks)
            case Listing(items, start):
                for number, item in enumerate(items, start or 0):
                    inner.blocks(item, "•" if start is None else f"{number}.")
            case document.Table():
                for table in folded(block):
                    self.table(table)
            case Figure():
                (paragraph := self.paragraph()).alignment = ALIGNS["c"]
                for plot in block.plots:
                    width = Cm(float(printed_width(plot).removesuffix("cm")))
                    add_picture(paragraph, self.assets.figure(plot), describe(plot), width=width)
            case Unreadable(message):
                raise StudykitError(message)
            case _:
                self.paragraph().add_run("_" * 40)

    def prose(self, content: Inlines, tag: str, bold: bool) -> None:
        """A displayed formula has a paragraph to itself."""
        paragraph = self.paragraph(tag) if tag else None
        for inline in content:
            if isinstance(inline, Math) and inline.display:
                self.paragraph()._p.append(deepcopy(_formula(inline)))
                paragraph = None
            elif paragraph is not None or not (isinstance(inline, Text) and inline.text.isspace()):
                paragraph = self.paragraph() if paragraph is None else paragraph
                self.inlines(paragraph, (inline,), bold)

    def table(self, table: document.Table, size: float = 0) -> None:
        """`size` is that of its type, in points, where that is to be small."""
        rows = table.rows if table.headed else table.rows[1:]
        wanted = [0.9 + 0.22 * max(map(len, map(inline_text, column))) for column in zip(*rows, strict=True)]
        widths = tuple(width * min(1, 16.5 / sum(wanted)) for width in wanted) or (1,) * len(table.aligns)
        made = self.copy_of(_table(widths, table.aligns, 0 if size else 3))
        made.remove(empty := made[-1])
        for row in rows:
            made.append(line := deepcopy(empty))
            for cell, content in zip(line, row, strict=True):
                paragraph = Paragraph(cell[-1], self.target)
                self.inlines(paragraph, tuple(Math(i.tex) if isinstance(i, Math) else i for i in content))
                for run in paragraph.runs if size else ():
                    run.font.size = Pt(size)
        self.paragraph().paragraph_format.line_spacing = Pt(4)  # Two tables that touch become one.

    def inlines(self, paragraph: Any, inlines: Inlines, bold: bool = False) -> None:
        for inline in inlines:
            match inline:
                case Text(text, styles, link):
                    shown = f"{text} ({link})" if link not in ("", text) else text
                    paragraph._p.append(deepcopy(_run(shown, styles + ("bold",) * bold)))
                case Image(source, alt) if is_remote(source):
                    self.inlines(paragraph, (Text(alt or source, link=source),))
                case Image(source, alt):
                    add_picture(paragraph, self.assets.image(source), alt)
                case Math(tex):
                    paragraph._p.append(deepcopy(_formula(Math(tex))))

"""Papers as PDF, set by Typst."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

import typst

from studykit.errors import StudykitError
from studykit.quiz.keys import accepted_text
from studykit.quiz.paper import Paper, Part, Question, Slot, option_letter, points_text
from studykit.quiz.tables import statistical_tables
from studykit.render.typst import PREAMBLE, string, to_typst

_PAPERS = {"letter": "us-letter", "legal": "us-legal"}


def paper_markup(paper: Paper) -> str:
    """What a student gets."""
    body = [_masthead(paper, paper.title)]
    if paper.version:
        name, student_id = paper.student
        body.append(f'#identity({string(name)}, {string(student_id)}, "{round(paper.points, 2):g}")')
    if paper.instructions:
        body.append(f"#block(above: 1.3em)[{to_typst(paper.instructions, folder=paper.folder)}]")
    body.append("#rule()")
    for section in paper.sections:
        if section.title or section.instructions:
            body.append(
                f"#section({string(section.title)})[{to_typst(section.instructions, folder=paper.folder)}]"
            )
        body += (_question(question, exam=bool(paper.version)) for question in section.questions)
    if paper.tables:
        body.append(_tables(paper.tables))
    return _pages(paper, paper.title, body)


def solutions_markup(paper: Paper) -> str:
    title = f"{paper.title}: solutions"
    whose = " ".join(paper.student).strip()
    body = [_masthead(paper, title), f"#{string(whose)}", "#rule()"]
    return _pages(paper, title, body + [_solution(question) for question in paper.questions])


def keys_markup(papers: Sequence[Paper]) -> str:
    """A short table for each version, to mark from."""
    body = []
    for paper in papers:
        title = "   ".join([f"Version {paper.code}", *paper.student]).strip()
        rows = (_key_row(question, slot) for question in paper.questions for slot in question.slots)
        body.append(f"#keys({string(title)}, {', '.join(rows)})")
    first = papers[0]
    title = string(f"{first.title}: keys for versions {first.code} to {papers[-1].code}")
    return f'#setup("{_size(first)}", {title}, "")[\n' + "\n".join(body) + "\n]"


def print_markup(papers: Sequence[str], size: str, *, duplex: bool) -> str:
    """Papers one after another, and then one spare page, which shows where a next paper would start."""
    start = f"\n#pagebreak(weak: true{', to: ' + string('odd') if duplex else ''})\n"
    return f'#set page(paper: "{_PAPERS.get(size, size)}")\n{start.join(papers)}{start}#page[]'


def to_pdf(markup: str, *, tagged: bool = True) -> bytes:
    """Tags tell a screen reader the structure."""
    source = _preamble() + markup
    try:
        pdf: bytes = _compiler().compile(source.encode(), format="pdf", pdf_tags=tagged)  # type: ignore[assignment]
    except typst.TypstError as error:
        raise StudykitError(
            f"The PDF cannot be set: {error.message}. `studykit check` finds the item."
        ) from error
    return pdf


def merge(sources: Iterable[Path], target: Path, *, drop_last_pages: bool = False) -> None:
    import pypdfium2

    with pypdfium2.PdfDocument.new() as whole:
        for path in sources:
            with pypdfium2.PdfDocument(path.read_bytes()) as source:
                whole.import_pages(source, list(range(len(source) - drop_last_pages)))
        whole.save(target)


@cache
def _compiler() -> typst.Compiler:
    return typst.Compiler()


@cache
def _preamble() -> str:
    return f"{PREAMBLE}\n{files(__package__).joinpath('assets/paper.typ').read_text('utf-8')}\n"


def _size(paper: Paper) -> str:
    return _PAPERS.get(paper.size, paper.size)


def _pages(paper: Paper, title: str, body: list[str]) -> str:
    return f'#setup("{_size(paper)}", {string(title)}, {string(paper.code)})[\n' + "\n".join(body) + "\n]"


def _masthead(paper: Paper, title: str) -> str:
    return f"#masthead({string(title)}, {string(paper.subtitle)}, {string(paper.code)})"


def _content(markdown: str, question: Question) -> str:
    return f"[{to_typst(markdown, folder=question.folder)}]"


def _stem(question: Question) -> str:
    return f"#stem{_content(question.variant.stem, question)}" if question.variant.stem else ""


def _question(question: Question, *, exam: bool) -> str:
    parts = []
    for part in question.parts:
        slots = [slot for slot in part.slots if slot.options or (exam and slot.key)]
        rest = [
            _options(question, part, slot) if slot.options else _box(question, part, slot) for slot in slots
        ]
        if exam:
            rest.insert(len(rest) if part.all_options else 0, f"#v({question.space(part):g}cm)")
        points = points_text(part.points) if exam else ""
        parts.append(
            f'#part("{question.tag(part)}", "{points}", {_content(part.front, question)})[{"".join(rest)}]'
        )
    return f"#question({question.number})[{_stem(question)}{''.join(parts)}]"


def _box(question: Question, part: Part, slot: Slot) -> str:
    width, height = slot.box
    prompt = _content(part.prompt(slot), question)
    return f"#answer({prompt}, {string(slot.request)}, {width:g}cm, {height:g}cm)"


def _options(question: Question, part: Part, slot: Slot) -> str:
    each = (f'("{option_letter(n)}", {_content(o.display, question)})' for n, o in enumerate(slot.options))
    return f"#options({_content(part.direction(slot), question)}, {slot.columns}, {', '.join(each)})"


def _solution(question: Question) -> str:
    head = f"#stem[#strong{_content(question.entry.item.heading, question)} #h(1fr) "
    head += f"#text(size: 0.8em, fill: faint, {string(question.origin)})]"
    parts = (
        f'#part("{question.tag(part)}", "", {_content(part.front, question)})'
        f"[#solution{_content(part.solution, question)}]"
        for part in question.parts
    )
    return f"#question({question.number})[{head}{_stem(question)}{''.join(parts)}]"


def _key_row(question: Question, slot: Slot) -> str:
    cells = (f'"{question.number}{slot.label}"', _content(slot.answer, question), string(accepted_text(slot)))
    return f'{", ".join(cells)}, "{round(slot.points, 2):g}"'


@cache
def _tables(names: tuple[str, ...]) -> str:
    tables = (
        f"#statistical([{to_typst(table.caption)}], {len(table.rows[0])}, "
        f"{string(' '.join(cell for row in table.rows for cell in row))})"
        for table in statistical_tables(names)
    )
    return "#pagebreak(weak: true)\n" + "\n".join(tables)

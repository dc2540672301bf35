"""Adding scanned files to a pile, and saying what is missing, repeated or foreign."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

from studykit.errors import StudykitError
from studykit.exporters.papers.requests import frame
from studykit.quiz.manifest import read_manifest
from studykit.quiz.paper import Slot
from studykit.quiz.pile import Pile
from studykit.scan.images import Source, sources
from studykit.scan.reading import Expected, Page, Writing, read_page
from studykit.text import counted
from studykit.workers.pool import spread


def scan(pile: Pile, files: Sequence[Path], progress: Callable[[int, int], None]) -> list[str]:
    """Returns what the instructor should know of these files. Whatever was read is kept if it is stopped."""
    papers = {
        code: (paper, n) for paper in pile.manifest.papers for n, code in enumerate(paper.page_codes, 1)
    }
    if not papers:
        raise StudykitError(
            "These papers have no page codes. Only a PDF export from studykit 0.3 or later has."
        )
    waiting, notes, blank = [source for file in files for source in sources(file)], [], 0
    try:
        for done, page in enumerate(spread(partial(_read, pile.manifest_path), waiting), 1):
            if page.code:
                paper, number = papers[page.code]
                if before := pile.add(paper, number, str(page.source), page.seen, page.jpeg):
                    notes.append(
                        f"Repeated: {page.source} is page {number} of {pile.whose(paper)}, as is {before}."
                    )
            elif page.problem:
                notes.append(f"Not used: {page.source}. {page.problem}")
            blank += not (page.code or page.problem)
            progress(done, len(waiting))
    finally:
        pile.save()
    return notes + [f"Passed over {counted(blank, 'blank page')}."] * bool(blank)


def _read(manifest: Path, source: Source) -> Page:
    return read_page(_expected(manifest, manifest.stat().st_mtime_ns), source)


@lru_cache(maxsize=1)
def _expected(manifest: Path, changed: int) -> dict[str, Expected]:
    """Each worker reads the manifest once, which is quicker than sending it with every page."""

    def pages() -> Iterator[tuple[str, Expected]]:
        for paper in read_manifest(manifest).papers:
            writing = {column: _writing(slot) for column, _, slot in paper.answers}
            for number, code in enumerate(paper.page_codes, 1):
                yield (
                    code,
                    Expected(paper.size, [box for box in paper.boxes if box.page == number], writing),
                )

    return dict(pages())


def _writing(slot: Slot) -> Writing:
    if not (key := slot.key):
        return Writing("anything")
    if not key.numeric:
        return Writing("anything", "anything", frame(key))
    return Writing("number" if key.single else "numbers", "number", frame(key))

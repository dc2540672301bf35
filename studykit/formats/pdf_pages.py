"""Cutting a batch of papers into files, and merging batches for printing."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import accumulate, pairwise
from pathlib import Path

import pypdfium2

from studykit.formats.pdf_join import join


def split(batch: bytes, targets: Sequence[Path], *, appendix: bool = False) -> None:
    """Write each of a batch's documents to a file. With `appendix`, the last follows each of the others."""
    with pypdfium2.PdfDocument(batch) as source:
        for pages, target in zip(_documents(source, appendix), targets, strict=True):
            with pypdfium2.PdfDocument.new() as one:
                one.import_pages(source, pages)
                one.save(target)


def merge(batches: Iterable[Path], target: Path, *, appendix: bool = False, duplex: bool = False) -> None:
    """With `duplex`, blank pages make each document start on the front of a sheet."""
    with target.open("wb") as file:
        join((_for_printing(path, appendix, duplex) for path in batches), file)


def _for_printing(batch: Path, appendix: bool, duplex: bool) -> bytes:
    saved = BytesIO()
    with pypdfium2.PdfDocument(batch.read_bytes()) as source, pypdfium2.PdfDocument.new() as whole:
        documents = _documents(source, appendix)
        # All at once, so that the batch's fonts are copied once.
        whole.import_pages(source, [page for pages in documents for page in pages])
        for start, stop in reversed(list(pairwise(accumulate(map(len, documents), initial=0)))):
            if duplex and (stop - start) % 2:
                whole.new_page(*source.get_page_size(0), index=stop).close()
        whole.save(saved)
    return saved.getvalue()


def _documents(batch: pypdfium2.PdfDocument, appendix: bool) -> list[list[int]]:
    starts = [bookmark.get_dest().get_index() for bookmark in batch.get_toc()]
    documents = [list(range(start, stop)) for start, stop in pairwise([*starts, len(batch)])]
    shared = documents.pop() if appendix else []
    return [pages + shared for pages in documents]

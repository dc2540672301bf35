"""A few things to set or do, above a page that explains them; and the dialogs that set them."""

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input, Static

from studykit.errors import StudykitError
from studykit.study.collection import Collection
from studykit.study.dates import read_minutes
from studykit.text import counted
from studykit.tui.app import Place
from studykit.tui.screens.dialogs import Dialog
from studykit.tui.widgets.bars import MUTED, KeyBar, TitleBar, words
from studykit.tui.widgets.page import Page, Passage
from studykit.tui.widgets.rows import Rows, cell


class Entry(NamedTuple):
    title: str
    value: str
    choose: Callable[[], object]


class Form(Place):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "choose", "Choose", id="form.choose"),
        Binding("escape", "back", "Back", id="form.back"),
        Binding("pagedown", "scroll('down')", "Scroll down", show=False, priority=True, id="form.down"),
        Binding("pageup", "scroll('up')", "Scroll up", show=False, priority=True, id="form.up"),
    ]

    def __init__(self, title: str) -> None:
        super().__init__()
        self.bar = TitleBar(title)
        self.rows = Rows(self._draw).add_class("box")
        self.page = Page().add_class("report")
        self._entries: Sequence[Entry] = ()

    def compose(self) -> ComposeResult:
        yield self.bar
        with Vertical(classes="column"):
            yield self.rows
            yield self.page
        yield KeyBar()

    def on_screen_resume(self) -> None:
        with self.shell.reporting():
            self.load()

    def load(self) -> None:
        raise NotImplementedError

    def show(self, entries: Sequence[Entry], passages: Sequence[Passage]) -> None:
        cursor = self.rows.cursor if len(entries) == len(self._entries) else 0
        self._entries = entries
        self.rows.styles.height = len(entries) + 2
        self.rows.reset(len(entries), cursor)
        self.page.show(passages)
        self.refresh_bindings()

    def _draw(self, index: int, width: int) -> Content:
        entry = self._entries[index]
        return cell(f" {entry.title}", 24) + words(entry.value, "bold $primary")

    def action_choose(self) -> None:
        self._entries[self.rows.cursor].choose()

    def on_rows_clicked(self) -> None:
        with self.shell.reporting():
            self.action_choose()

    def action_scroll(self, way: str) -> None:
        getattr(self.page, f"scroll_page_{way}")(animate=False)

    def ask_minutes(self, heading: str, about: str, current: int, adopt: Callable[[int], object]) -> None:
        self.app.push_screen(Insist(heading, about, str(current), lambda text: adopt(read_minutes(text))))


class Insist(Dialog[None]):
    """Stays open, with the reason, for as long as `adopt` refuses the text."""

    def __init__(self, heading: str, explanation: str, value: str, adopt: Callable[[str], object]) -> None:
        super().__init__(heading)
        self._explanation, self._value, self._adopt = explanation, value, adopt
        self._objection = Static()

    def body(self) -> ComposeResult:
        yield Static(words(self._explanation, MUTED))
        yield Input(self._value, max_length=200, classes="box field")
        yield self._objection

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        try:
            self._adopt(event.value.strip())
        except StudykitError as error:
            self._objection.update(words(f"? {error}", "$warning"))
        else:
            self.close()


def describe_topics(collection: Collection, selectors: Sequence[str]) -> str:
    course = collection.course
    if not selectors:
        return "Every active topic"
    titles = {key: topic.title for key, topic in course.topics.items()}
    titles |= {name: deck.title for name, deck in course.decks.items()}
    if len(selectors) > 3:
        return counted(len(course.select(selectors).topics), "topic")
    return "; ".join(titles.get(name, name) for name in selectors)


class PickTopics(Dialog[tuple[str, ...]]):
    """Dismisses with selectors: a deck's id where all of it is ticked, so that later additions count."""

    DEFAULT_CSS = "PickTopics Rows { margin-top: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "tick", "Tick", id="topics.tick"),
        Binding("right,l", "unfold(True)", "Topics", id="topics.unfold"),
        Binding("left,h", "unfold(False)", "Hide topics", show=False, id="topics.fold"),
        Binding("enter", "done", "Done", id="topics.done"),
    ]

    def __init__(self, collection: Collection, selectors: Sequence[str]) -> None:
        super().__init__("Topics")
        course = self._course = collection.course
        self._decks: dict[str, list[str]] = {}
        for topic in course.topics.values():
            self._decks.setdefault(topic.deck, []).append(topic.key)
        self._ticked = {course.by_number[n].key for n in course.select(selectors).topics if selectors}
        self._unfolded = set(self._decks) if len(self._decks) == 1 else set[str]()
        self._shown: list[tuple[str, str | None]] = []
        self._rows = Rows(self._draw)

    def body(self) -> ComposeResult:
        yield Static(words("Tick what the exam covers, or nothing for every active topic.", MUTED))
        yield self._rows

    def on_mount(self) -> None:
        self._list()

    def _list(self, deck: str | None = None) -> None:
        self._shown = [
            (name, key)
            for name, keys in self._decks.items()
            for key in (None, *keys * (name in self._unfolded))
        ]
        self._rows.reset(len(self._shown), self._shown.index((deck, None)) if deck else None)

    def _keys(self, index: int) -> set[str]:
        deck, key = self._shown[index]
        return {key} if key else set(self._decks[deck])

    def _draw(self, index: int, width: int) -> Content:
        (deck, key), keys = self._shown[index], self._keys(index)
        mark = "x" if keys <= self._ticked else "-" if keys & self._ticked else " "
        indent = "    " if key else "▾ " if deck in self._unfolded else "▸ "
        title = self._course.topics[key].title if key else self._course.decks[deck].title
        return words(indent, MUTED) + words(f"[{mark}] ", "bold $primary") + words(title)

    def action_tick(self) -> None:
        if self._shown:
            keys = self._keys(self._rows.cursor)
            self._ticked = self._ticked - keys if keys <= self._ticked else self._ticked | keys
            self._rows.refresh()

    on_rows_clicked = action_tick

    def action_unfold(self, unfold: bool) -> None:
        if self._shown:
            deck, _ = self._shown[self._rows.cursor]
            self._unfolded = self._unfolded | {deck} if unfold else self._unfolded - {deck}
            self._list(deck)

    def action_done(self) -> None:
        selectors: list[str] = []
        for deck, keys in self._decks.items():
            selectors += [deck] if self._ticked.issuperset(keys) else [k for k in keys if k in self._ticked]
        self.close(tuple(selectors))

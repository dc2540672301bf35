"""A QTI 1.2 package for Canvas's Classic Quizzes.

Canvas has no question with several numbers, and draws from each group on its own. So every answer
is a group, and each of its items repeats the problem's setting.
"""

import math
from collections.abc import Iterator
from decimal import Decimal
from io import TextIOWrapper
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from studykit.formats.lms import (
    PLAIN_DECIMALS,
    Progress,
    Writer,
    Written,
    grouped,
    xml,
)
from studykit.marking.key import Key
from studykit.problems.sets import derived_seed
from studykit.quiz.keys import plain
from studykit.quiz.paper import Part, Question, Slot
from studykit.quiz.plan import Plan
from studykit.quiz.pool import Gap, Pool, gaps, notes, pools
from studykit.render.html import to_html
from studykit.render.images import Asset

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_IMAGES = "images/"
_FULL_MARKS = '<setvar action="Set" varname="SCORE">100</setvar>'


class _Body(NamedTuple):
    """What differs between the types of item."""

    kind: str
    request: str
    response: str
    conditions: str = ""
    feedback: str = ""  # Elements for single options.
    mistakes: str = ""  # HTML to add to the general feedback.


def write_canvas(path: Path, plan: Plan, size: int, progress: Progress) -> list[str]:
    """Write `size` variants of each problem, and return what the instructor should know."""
    drafts = pools(plan, size, ("number", "integer", "probability", "interval"))
    found: dict[Pool, None] = {}
    title = plan.quiz.title or "Quiz"
    ident = _ident("quiz", plan.seed, title, *(pool.entry.name for pool in drafts))
    with ZipFile(path, "w", ZIP_DEFLATED) as package, TemporaryFile("w+", encoding="utf-8") as assessment:
        images: dict[str, None] = {}

        def store(asset: Asset) -> str:
            if (name := f"{ident}/{_IMAGES}{asset.name}") not in images:
                images[name] = None
                package.writestr(name, asset.data)
            return _IMAGES + asset.name

        assessment.write(
            f'{_DECLARATION}<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">\n'
            f'<assessment ident="{ident}" title="{_attribute(title)}">\n<section ident="root_section">\n'
        )
        total = 0.0
        for pool, first, group, items in grouped(_variant, drafts, progress, store):
            found[pool] = None
            points = next(points for name, points, *_ in _asks(pool, first) if name == group)
            total += points
            assessment.write(_group(ident, pool.entry.name + group, points))
            copyfileobj(items, assessment)
            assessment.write("</section>\n")
        assessment.write("</section>\n</assessment>\n</questestinterop>\n")
        assessment.seek(0)
        with TextIOWrapper(package.open(f"{ident}/{ident}.xml", "w"), encoding="utf-8") as member:
            copyfileobj(assessment, member)
        description = to_html(
            plan.quiz.instructions, math="canvas", folder=plan.quiz.folder, embed=store, figures="png"
        )
        package.writestr(f"{ident}/assessment_meta.xml", _settings(ident, title, description, total))
        package.writestr("imsmanifest.xml", _manifest(ident, list(images)))
    return [
        *notes(plan, found, "Canvas"),
        "Import the file under Settings, Import Course Content, QTI .zip file.",
    ]


def _asks(pool: Pool, question: Question) -> Iterator[tuple[str, float, Part, Slot, int]]:
    """Each group's name and points, and the answer, and which number of it, that it asks."""
    for part in question.parts:
        for slot in part.slots:
            typed = slot.key and not slot.options and slot.label not in pool.by_hand
            if typed and slot.key and slot.key.kind == "interval":
                for place, end in enumerate(("lower", "upper")):
                    yield f" ({slot.label}) {end} end", slot.points / 2, part, slot, place
            else:
                yield f" ({slot.label})", slot.points, part, slot, 0


def _variant(pool: Pool, question: Question) -> Iterator[Written]:
    for group, points, part, slot, place in _asks(pool, question):
        writer = Writer(question, "canvas", _IMAGES)
        name = f"{question.entry.name}{group} {question.number}"
        ident = _ident("item", pool.seed, name)
        if slot.key is None or slot.label in pool.by_hand:
            body = _Body("essay_question", writer.by_hand(part, slot), _typed(""))
        elif slot.options:
            body = _choice(writer, writer.name(part, slot), slot, slot.key)
        else:
            # An interval with one finite end is asked for that end in both of its groups.
            numbers = gaps(slot.key)
            body = _numerical(writer, writer.name(part, slot), slot.key, numbers[place % len(numbers)])
        yield Written(group, _item(ident, name, points, writer, slot, body), tuple(writer.assets.values()))


def _item(ident: str, name: str, points: float, writer: Writer, slot: Slot, body: _Body) -> str:
    text = "".join(piece if isinstance(piece, str) else body.request for piece in writer.asking([slot.label]))
    metadata = "".join(
        f"<qtimetadatafield><fieldlabel>{label}</fieldlabel><fieldentry>{entry}</fieldentry></qtimetadatafield>"
        for label, entry in (("question_type", body.kind), ("points_possible", f"{points:.6g}"))
    )
    general = _condition("<other/>", _display("general_fb"), go_on=True)
    return (
        f'<item ident="{ident}" title="{_attribute(name)}">\n'
        f"<itemmetadata><qtimetadata>{metadata}</qtimetadata></itemmetadata>\n"
        f"<presentation>{_material(f'<div>{text}</div>')}{body.response}</presentation>\n"
        '<resprocessing><outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/>'
        f"</outcomes>{general}{body.conditions}</resprocessing>\n"
        f"{_feedback('general_fb', writer.solution([slot.label]) + body.mistakes)}{body.feedback}\n</item>\n"
    )


def _numerical(writer: Writer, name: str, key: Key, gap: Gap) -> _Body:
    """Canvas counts every numeric condition as right, so slips go in the general feedback."""
    power = _power(key, gap)
    wanted = f"{name}Give the {gap.name or 'answer'} {key.precision}"
    if power:
        wanted += f", then <b>multiply it by {10**power:,}</b> and type the result"
    conditions = "".join(
        _condition(
            f'<vargte respident="response1">{plain(low.scaleb(power))}</vargte>'
            f'<varlte respident="response1">{plain(high.scaleb(power))}</varlte>',
            _FULL_MARKS,
        )
        for low, high in gap.bands
        if _holds_typeable(low.scaleb(power), high.scaleb(power))
    )
    mistakes = "".join(
        f"<li>{writer.html(slip.display, inline=True)}: {writer.html(slip.message, inline=True)}</li>"
        for slip in key.slips
    )
    request = f"<p>{wanted}.</p><p><small>{PLAIN_DECIMALS}</small></p>"
    mistakes = mistakes and f"<p>Common mistakes:</p><ul>{mistakes}</ul>"
    return _Body("numerical_question", request, _typed(' fibtype="Decimal"'), conditions, mistakes=mistakes)


def _power(key: Key, gap: Gap) -> int:
    """The power of ten that brings every digit asked for within the four decimals that Canvas keeps."""
    if key.exact or key.kind == "integer":
        places = -int(gap.value.normalize().as_tuple().exponent)
    elif key.tolerance and key.tolerance.kind == "decimals":
        places = int(key.tolerance.amount)
    else:
        # Rounding must not push the key out of its band, nor, unless a tolerance says so, cost it a figure.
        reach = min(
            min(gap.value - low, high - gap.value) for low, high in gap.bands if low <= gap.value <= high
        )
        places = 2 - gap.value.adjusted() if gap.value else 0
        while reach and abs(round(gap.value, places) - gap.value) > reach:
            places += 1
    return max(0, places - 4)


def _holds_typeable(low: Decimal, high: Decimal) -> bool:
    return math.floor(high.scaleb(4)) >= low.scaleb(4)


def _choice(writer: Writer, name: str, slot: Slot, key: Key) -> _Body:
    labels, tests, conditions, feedback = [], [], [], []
    for number, option in enumerate(slot.options, 1001):
        display = _material(writer.html(option.display, inline=True))
        labels.append(f'<response_label ident="{number}">{display}</response_label>')
        chosen = f'<varequal respident="response1">{number}</varequal>'
        if option.correct or slot.several:
            tests.append(chosen if option.correct else f"<not>{chosen}</not>")
        if option.slip is not None and not slot.several:
            conditions.append(_condition(chosen, _display(f"{number}_fb"), go_on=True))
            feedback.append(_feedback(f"{number}_fb", writer.html(key.slips[option.slip].message)))
    conditions.append(_condition(f"<and>{''.join(tests)}</and>" if slot.several else tests[0], _FULL_MARKS))
    response = (
        f'<response_lid ident="response1" rcardinality="{"Multiple" if slot.several else "Single"}">'
        f"<render_choice>{''.join(labels)}</render_choice></response_lid>"
    )
    kind = "multiple_answers_question" if slot.several else "multiple_choice_question"
    return _Body(
        kind, f"<p>{name}{slot.request.capitalize()}.</p>", response, "".join(conditions), "".join(feedback)
    )


def _typed(attributes: str) -> str:
    field = f'<render_fib{attributes}><response_label ident="answer1"/></render_fib>'
    return f'<response_str ident="response1" rcardinality="Single">{field}</response_str>'


def _condition(test: str, action: str, *, go_on: bool = False) -> str:
    opening = f'<respcondition continue="{"Yes" if go_on else "No"}">'
    return f"{opening}<conditionvar>{test}</conditionvar>{action}</respcondition>"


def _display(ident: str) -> str:
    return f'<displayfeedback feedbacktype="Response" linkrefid="{ident}"/>'


def _feedback(ident: str, text: str) -> str:
    return f'<itemfeedback ident="{ident}"><flow_mat>{_material(text)}</flow_mat></itemfeedback>'


def _material(text: str) -> str:
    return f'<material><mattext texttype="text/html">{xml(text)}</mattext></material>'


def _group(quiz: str, name: str, points: float) -> str:
    return (
        f'<section ident="{_ident("group", quiz, name)}" title="{_attribute(name)}">\n'
        "<selection_ordering><selection><selection_number>1</selection_number><selection_extension>"
        f"<points_per_item>{points:.6g}</points_per_item></selection_extension></selection></selection_ordering>\n"
    )


def _settings(ident: str, title: str, description: str, points: float) -> str:
    return (
        f'{_DECLARATION}<quiz identifier="{ident}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">\n'
        f"<title>{xml(title)}</title>\n<description>{xml(description)}</description>\n"
        f"<quiz_type>assignment</quiz_type>\n<points_possible>{points:.6g}</points_possible>\n"
        "<shuffle_answers>false</shuffle_answers>\n<allowed_attempts>1</allowed_attempts>\n</quiz>\n"
    )


def _manifest(ident: str, images: list[str]) -> str:
    def resource(name: str, kind: str, path: str, more: str = "") -> str:
        opening = f'<resource identifier="{name}" type="{kind}" href="{path}">'
        return f'{opening}<file href="{path}"/>{more}</resource>\n'

    settings = "associatedcontent/imscc_xmlv1p1/learning-application-resource"
    return (
        f'{_DECLARATION}<manifest identifier="manifest_{ident}" '
        'xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1">\n'
        "<metadata><schema>IMS Content</schema><schemaversion>1.1.3</schemaversion></metadata>\n"
        "<organizations/>\n<resources>\n"
        + resource(
            ident, "imsqti_xmlv1p2", f"{ident}/{ident}.xml", f'<dependency identifierref="meta_{ident}"/>'
        )
        + resource(f"meta_{ident}", settings, f"{ident}/assessment_meta.xml")
        + "".join(resource(_ident("image", path), "webcontent", path) for path in images)
        + "</resources>\n</manifest>\n"
    )


def _ident(kind: str, *parts: int | str) -> str:
    """Two hashes, because Canvas merges whatever shares an identifier within a course."""
    return f"{kind}_{derived_seed(*parts):010x}{derived_seed(kind, *parts):010x}"


def _attribute(text: str) -> str:
    return xml(text).replace('"', "&quot;")

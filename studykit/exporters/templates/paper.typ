#let faint = luma(90)
#let indent = 1.9em

// The export reads where each of these links falls, for the scanner, and then removes it.
#let located(kind, answer, option: "", body) = if answer == "" { body } else {
  link("studykit:" + kind + "/" + answer + "/" + option, body)
}
#let marker(kind, answer) = place(located(kind, answer, box(width: 1pt, height: 1pt)))

// A paper that is shorter than `pages` ends with pages for working. `end` is a label of its own.
#let setup(size, language, title, version, spare, words, font-size, pages, end, body) = {
  set document(title: title, date: none)
  set text(font: "New Computer Modern", size: font-size, lang: language, hyphenate: false)
  set par(leading: 0.62em, spacing: 0.95em)
  let length() = query(end).map(end => counter(page).at(end.location()).first()).at(0, default: pages)
  set page(paper: size, margin: (x: 10%, top: 6.5%, bottom: 8%), footer: {
    set text(size: 8.4pt, fill: faint)
    let (before, between, after) = words
    let place = context before + counter(page).display() + between + str(calc.max(pages, length())) + after
    [#title #h(1fr) #version #h(1.5em) #place]
  })
  counter(page).update(1)
  // This is the document's only bookmark, by which a batch is split into its papers.
  place(hide(heading(outlined: false, bookmarked: true, title)))
  body
  [#metadata(none)#end]
  if pages > 0 { context for _ in range(pages - length()) { pagebreak() + text(fill: faint, spare) } }
}

#let masthead(title, subtitle, word, code, logo) = grid(
  columns: (auto, 1fr, auto), column-gutter: (if logo == none { 0em } else { 1.2em }, 1.5em),
  align: (left + horizon, left + horizon, right + top),
  if logo != none { context {
    let size = measure(logo)
    scale(calc.min(1.4cm / size.height, 4.5cm / size.width) * 100%, reflow: true, logo)
  } },
  {
    text(size: 1.7em, weight: "bold", title)
    if subtitle != "" { block(above: 0.9em, text(size: 1.1em, subtitle)) }
  },
  if code != "" {
    set text(size: 10.5pt)
    box(stroke: 0.7pt, inset: (x: 0.9em, y: 0.65em), radius: 2pt)[#word #text(size: 1.2em, weight: "bold", code)]
  },
)

#let identity(name-word, id-word, score-word, name, id, total) = {
  set text(size: 10.5pt)
  let field(value) = block(width: 100%, stroke: (bottom: 0.5pt), inset: (x: 0.3em, bottom: 0.3em), value + hide[X])
  let label(body) = pad(bottom: 0.3em, body)
  let line = grid(
    columns: (auto, 3fr, auto, 2fr, auto, 3em, auto), column-gutter: (0.4em, 1.2em, 0.4em, 1.2em, 0.4em, 0.2em), align: bottom,
    label(name-word), field(name), label(id-word), field(id), label(score-word), field(""), label("/ " + total),
  )
  // A long name takes several lines, and the area has to cover them all.
  block(above: 2.2em, layout(room => {
    let height = measure(line, width: room.width).height + 3em
    place(dy: -2em, located("area", "student", box(width: room.width, height: height))) + line
  }))
}

#let cover(body, ..marks) = {
  block(above: 1.3em, body)
  v(2em)
  align(center, table(columns: 3, align: center, stroke: 0.5pt, inset: (x: 1.6em, y: 0.7em), ..marks))
  pagebreak()
}

#let advice(words) = block(above: 1.1em, text(size: 0.85em, fill: faint, words))

#let rule() = block(above: 1.1em, below: 1.3em, line(length: 100%, stroke: 0.9pt))

#let section(title, body) = block(sticky: true, above: 1.8em, below: 1em, {
  if title != "" { heading(level: 1, outlined: false, text(size: 0.85em, title)) }
  body
})

// A block stays on one page unless it is nearly as tall as one. Measuring costs more than all the rest,
// so it is skipped for a block that is known to be `short`. A `sticky` one stays with the next.
#let together(short, sticky, body) = block(width: 100%, breakable: not short, sticky: sticky, if short { body } else {
  layout(room => block(width: 100%, breakable: measure(body, width: room.width).height > 0.6 * room.height, body))
})

#let hanging(tag, body) = if tag == "" { body } else { place(tag) + pad(left: indent, body) }

// A long number reaches into the margin.
#let numbered(number) = place(dx: -2.8em, box(width: 2em + indent, align(right, strong(number))))

#let titled(heading, origin, body) = [#strong(heading) #h(1fr)#text(size: 0.8em, fill: faint, origin)#parbreak()#body]

#let stem(number, short, body) = together(short, true, numbered(number) + pad(left: indent, body))

// `number` is the question's, where no stem has shown it. The parts on a page share out the room that it has left.
#let part(answers, number, tag, points, short, front, before, space, short-after, after) = {
  v(if number == "" { 1.1em } else { 1.7em }, weak: true)
  together(short, after != none, {
    marker("from", answers)
    if number != "" { numbered(number) }
    if points != "" { place(right, text(size: 0.85em, fill: faint)[\[#points\]]) }
    pad(left: indent, hanging(tag, pad(right: if points == "" { 0em } else { 5.2em }, front) + before))
    v(space)
  })
  if space > 0cm { v(space / 1cm * 1fr) }
  if after != none {
    v(0pt, weak: true)
    together(short-after, false, pad(top: 0.8em, left: if tag == "" { indent } else { 2 * indent }, after))
  }
  marker("to", answers)
}

#let bracket(shape, height) = curve(stroke: 1pt, curve.move((5pt, 0pt)), ..if shape == "()" {
  (curve.quad((-5pt, height / 2), (5pt, height)),)
} else {
  ((0pt, 0pt), (0pt, height), (5pt, height)).map(curve.line)
})

#let bracket-room(shape) = if shape == "" { 0pt } else { 22pt }

// The lines inside are too faint for the scanner to take for ink, and the brackets stand clear of the box.
#let frame(name, width, height, rows, columns, brackets) = {
  let cells = if rows * columns > 1 {
    let light(place) = if place > 0 { 0.6pt + luma(205) }
    grid(columns: (1fr,) * columns, rows: (1fr,) * rows, stroke: (x, y) => (left: light(x), top: light(y)))
  }
  let outline = located("box", name, rect(width: width, height: height, stroke: 0.6pt, inset: 0pt, cells))
  if brackets == "" { outline } else {
    let side = box(width: 5pt, bracket(brackets, height))
    stack(dir: ltr, spacing: 6pt, side, outline, scale(x: -100%, side))
  }
}

// A grid lays each cell out three times, to find its size. A stack does so once.
#let answer(name, prompt, request, ..shape) = block(above: 0.8em, width: 100%, breakable: false, {
  let (width, .., brackets) = shape.pos()
  let rest = 100% - 0.6em - width - bracket-room(brackets)
  set align(right + horizon)
  stack(dir: ltr, spacing: 0.6em, block(width: rest, prompt), frame(name, ..shape))
  if request != [] { block(above: 0.65em, width: 100%, request) }
})

// The letter stands outside the ring, so that any ink inside it is the student's.
#let bubble(name, letter) = align(horizon, stack(
  dir: ltr, spacing: 0.55em,
  if name == none { box() } else { located("box", name, option: letter, circle(radius: 0.55em, stroke: 0.6pt)) },
  strong(letter),
))

#let arrow(name) = box[#sym.arrow.r #strong(name.slice(1))]

// If it has `moved`, its rings are on the answer sheet.
#let options(name, moved, request, columns, ..each) = block(above: 0.9em, width: 100%, {
  if request != [] { block(below: 0.7em, request) }
  grid(
    columns: (auto, 1fr) * columns, column-gutter: (0.6em, 1em) * columns, row-gutter: 0.7em, align: horizon,
    ..each.pos().map(((letter, body)) => (bubble(if not moved { name }, letter), body)).flatten(),
  )
  if moved { align(right, arrow(name)) }
})

#let pointer(name, lead, request) = block(above: 0.8em, width: 100%, align(right)[
  #lead #if request != [] [(#request)] #arrow(name)
])

#let gathered(name, body) = block(breakable: false, grid(columns: (2.6em, 1fr), strong(name.slice(1)), body))

#let gathered-box(name, lead, request, wide, width, height, rows, columns, brackets) = grid.cell(
  colspan: if wide { 2 } else { 1 },
  gathered(name, layout(room => stack(
    spacing: 0.65em,
    text(size: 0.9em)[#lead #if lead == [] { request } else if request != [] [(#request)]],
    frame(name, room.width - bracket-room(brackets), height, rows, columns, brackets),
  ))),
)

#let gathered-options(name, ..letters) = gathered(name, grid(
  columns: calc.min(4, letters.pos().len()), column-gutter: 1.1em, row-gutter: 0.9em, ..letters.pos().map(letter => bubble(name, letter)),
))

// No question shares its leaf, so that it can be torn off and scanned alone.
#let answer-sheet(title, advice, duplex, ..cells) = {
  block(above: 1.2em)[*#title.* #advice]
  rule()
  grid(columns: (1fr, 1fr), column-gutter: 1.6em, row-gutter: 1.2em, ..cells)
  [#metadata(none)<sheet-end>]
  pagebreak()
  context if duplex and calc.odd(counter(page).at(query(selector(<sheet-end>).before(here())).last().location()).first()) {
    pagebreak()
  }
}

#let solution(body) = block(
  width: 100%, above: 0.8em, stroke: (left: 1.5pt + luma(170)), inset: (left: 0.8em, y: 0.25em), body,
)

#let keys(title, ..cells) = block(above: 1.4em, width: 100%, breakable: cells.pos().len() > 4 * 12, {
  block(below: 0.6em, sticky: true, strong(title))
  set text(size: 0.9em)
  table(
    columns: (auto, 3fr, 2fr, auto), align: (left + horizon,) * 3 + (right + horizon,), inset: (x: 0.6em, y: 0.45em),
    stroke: (_, y) => (bottom: if y == 0 { 0.7pt } else { 0.3pt + luma(190) }),
    table.header(emph[Question], emph[Key], emph[Accepted], emph[Points]), ..cells,
  )
})

#let statistical(caption, columns, cells) = block(breakable: false, above: 1.6em, width: 100%, {
  set text(size: 0.85em)
  block(below: 0.7em, caption)
  set text(size: 0.88em)
  table(
    columns: (auto,) + (1fr,) * (columns - 1), align: right, inset: (x: 0.3em, y: 0.24em),
    stroke: (x, y) => (bottom: if y == 0 { 0.6pt }, right: if x == 0 { 0.4pt }),
    fill: (_, y) => if y > 0 and calc.even(y) { luma(240) },
    ..cells.split("\n"),
  )
})

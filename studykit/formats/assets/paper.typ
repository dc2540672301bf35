#let faint = luma(90)
#let indent = 1.9em

#let setup(size, title, code, body) = {
  set document(title: title, date: none)
  set text(font: "New Computer Modern", size: if size == "a5" { 9pt } else { 10.5pt }, hyphenate: false)
  set par(leading: 0.62em, spacing: 0.95em)
  set page(paper: size, margin: (x: 10%, top: 6.5%, bottom: 8%), footer: context {
    set text(size: 0.8em, fill: faint)
    let last = counter(page).at(query(selector(<end>).after(here())).at(0, default: query(<end>).last()).location())
    grid(columns: (1fr, auto), gutter: 2em, title, [#if code != "" [Version #code #h(1.5em)] Page #counter(page).display() of #last.first()])
  })
  counter(page).update(1)
  body
  [#metadata(none)<end>]
}

#let masthead(title, subtitle, code) = {
  grid(
    columns: (1fr, auto), gutter: 1.5em, align: (left + horizon, right + top),
    {
      text(size: 1.7em, weight: "bold", title)
      if subtitle != "" { block(above: 0.9em, text(size: 1.1em, subtitle)) }
    },
    if code != "" {
      box(stroke: 0.7pt, inset: (x: 0.9em, y: 0.65em), radius: 2pt)[Version #text(size: 1.2em, weight: "bold", code)]
    },
  )
}

#let identity(name, id, total) = {
  let field(value) = block(width: 100%, stroke: (bottom: 0.5pt), inset: (x: 0.3em, bottom: 0.3em), outset: (bottom: 0pt), value + hide[X])
  let label(body) = pad(bottom: 0.3em, body)
  block(above: 2.2em, grid(
    columns: (auto, 3fr, auto, 2fr, auto, 3em, auto), column-gutter: (0.4em, 1.2em, 0.4em, 1.2em, 0.4em, 0.2em), align: bottom,
    label[Name], field(name), label[ID], field(id), label[Score], field(""), label[/ #total],
  ))
}

#let rule() = block(above: 1.1em, below: 1.3em, line(length: 100%, stroke: 0.9pt))

#let section(title, body) = block(sticky: true, above: 1.8em, below: 1em, {
  if title != "" { heading(level: 1, outlined: false, text(size: 0.85em, title)) }
  body
})

// A block stays on one page unless it is taller than `share` of one.
#let together(share, body) = layout(room => {
  block(width: 100%, breakable: measure(body, width: room.width).height > share * room.height, body)
})

#let hanging(tag, body) = if tag == "" { body } else { grid(columns: (indent, 1fr), tag, body) }

#let question(number, body) = block(above: 1.7em, width: 100%, together(0.7, hanging(strong[#number.], body)))

#let stem(body) = block(sticky: true, width: 100%, body)

#let part(tag, points, front, rest) = block(above: 1.1em, width: 100%, together(0.95, hanging(tag, {
  if points == "" { front } else {
    grid(columns: (1fr, auto), gutter: 1.2em, front, text(size: 0.85em, fill: faint)[\[#points\]])
  }
  rest
})))

#let answer(prompt, request, width, height) = block(above: 0.8em, width: 100%, align(right, grid(
  columns: (auto, width), column-gutter: 0.6em, row-gutter: 0.4em, align: (right + horizon, right),
  prompt, rect(width: 100%, height: height, stroke: 0.6pt, radius: 2pt),
  [], text(size: 0.8em, fill: faint, request),
)))

#let bubble(letter) = box(
  width: 1.35em, height: 1.35em, radius: 50%, stroke: 0.6pt, baseline: 0.33em,
  align(center + horizon, text(size: 0.8em, letter)),
)

#let options(request, columns, ..each) = block(above: 0.9em, width: 100%, {
  block(below: 0.7em, text(size: 0.9em, request))
  grid(
    columns: (auto, 1fr) * columns, column-gutter: (0.5em, 1em) * columns, row-gutter: 0.6em, align: horizon,
    ..each.pos().map(((letter, body)) => (bubble(letter), body)).flatten(),
  )
})

#let solution(body) = block(
  width: 100%, above: 0.8em, stroke: (left: 1.5pt + luma(170)), inset: (left: 0.8em, y: 0.25em), body,
)

#let keys(title, ..cells) = block(above: 1.4em, together(0.9, {
  block(below: 0.6em, sticky: true, strong(title))
  set text(size: 0.9em)
  table(
    columns: (auto, 3fr, 2fr, auto), align: (left + horizon,) * 3 + (right + horizon,), inset: (x: 0.6em, y: 0.45em),
    stroke: (_, y) => (bottom: if y == 0 { 0.7pt } else { 0.3pt + luma(190) }),
    table.header(emph[Question], emph[Key], emph[Accepted], emph[Points]), ..cells,
  )
}))

#let statistical(caption, columns, cells) = block(breakable: false, above: 1.6em, width: 100%, {
  set text(size: 0.85em)
  block(below: 0.7em, caption)
  set text(size: 0.88em)
  table(
    columns: (auto,) + (1fr,) * (columns - 1), align: right, inset: (x: 0.3em, y: 0.27em),
    stroke: (x, y) => (bottom: if y == 0 { 0.6pt }, right: if x == 0 { 0.4pt }),
    fill: (_, y) => if y > 0 and calc.even(y) { luma(240) },
    ..cells.split(" "),
  )
})

"""Formulas that every writer must handle."""

import json
import math
import random
from pathlib import Path

from studykit.expr.figure import Figure, Layer

COURSE = [
    row["tex"] for row in json.loads((Path(__file__).parents[1] / "cases/formulas.json").read_text("utf-8"))
]

LECTURE = [
    r"\operatorname*{arg\,max}_{\theta \in \Theta} L(\theta) = \argmin_\theta \bigl(-\ell(\theta)\bigr)",
    r"X_i \stackrel{\text{iid}}{\sim} \mathcal{N}(\mu, \sigma^2), \quad X \perp\!\!\!\perp Y \mid Z",
    r"\mathbbm{1}\{X \le t\} + \mathds{1}_A + \mathbf{1}^\top \bm{\beta} + \boldsymbol\Sigma^{-1}",
    r"{n \choose k} + {a \over b} + \dbinom{n}{k} + \tfrac12 + \dfrac{a}{b} + \cfrac{1}{1 + x}",
    r"\underbrace{a + b}_{\text{bias}^2} + \overbrace{c}^{n} + \boxed{x} + \cancel{y} + \underline{z}",
    r"\left\lVert x \right\rVert_2 \le \Big| \sum_{\substack{i < j \\ j \le n}} x_i \Big| \not\equiv 0",
    r"\left\{ x \,\middle|\, x > \tfrac{1}{2} \right\} \left. F(x) \right|_{0}^{1} \lfloor x \rfloor",
    r"\begin{array}{l|cc} x & 0 & 1 \\ \hline p(x) & 0.3 & 0.7 \end{array}",
    r"\begin{bmatrix} [a] & \cdots \\ \vdots & \ddots \end{bmatrix} \begin{vmatrix} a \\ b \end{vmatrix}",
    r"\begin{align*} a &= b \\[4pt] &\le c \tag{1} \label{eq:one} \end{align*}",
    r"\begin{eqnarray} a & = & b \nonumber \\ & < & c \end{eqnarray}",
    r"\begin{dcases} 1 & \text{if $x > 0$, i.e.\ {positive}} \\ 0 & \mbox{else} \end{dcases}",
    r"\color{red} x + \textcolor{blue}{y} + {\rm Var}(X) {\bf x} {\cal F} + \textbf{no} \hspace{1cm} 2 in",
    r"\newcommand{\Ex}[2][P]{\mathbb{E}_{#1}\left[#2\right]} \def\half{\frac12} \Ex{X} + \Ex[Q]{\half}",
    r"\DeclareMathOperator{\MSE}{MSE} \MSE(\hat\theta) \xrightarrow[n \to \infty]{a.s.} 0 \pmod{2}",
    r"\limsup_{n} \int\limits_0^1 \iint_A \sqrt[3]{x}\,\mathrm{d}x \quad \text{Cram\'er--Rao} \; 95\%",
    r"a = b \\ c = d",
]

_PIECES = [
    r"x",
    r"y",
    r"2",
    r"1.5",
    r"10",
    r"+",
    r"-",
    r"=",
    r"<",
    r",",
    r".",
    r"(",
    r")",
    r"[",
    r"]",
    r"|",
    r"\|",
    r"\{",
    r"\}",
    r"^",
    r"_",
    r"y_1^2",
    r"'",
    r"&",
    r"\\",
    r"~",
    r"#",
    r'"',
    r"/",
    r";",
    r":",
    r"!",
    r"@",
    r"`",
    r"*",
    r"\alpha",
    r"\sum",
    r"\int",
    r"\lim",
    r"\log",
    r"\mid",
    r"\quad",
    r"\,",
    r"\not",
    r"\limits",
    r"\hline",
    r"\over",
    r"\frac",
    r"\sqrt",
    r"\bar",
    r"\hat",
    r"\vec",
    r"\overline",
    r"\mathbf",
    r"\mathrm",
    r"\text",
    r"\boxed",
    r"\underbrace",
    r"\binom",
    r"\overset",
    r"\xrightarrow",
    r"\operatorname",
    r"\big",
    r"\phantom",
    r"\cancel",
    r"\nope",
    r"\langle",
    r"\surd",
    r"正",
    r"é",
]
_WRAPPERS = [
    ("{", "}"), ("^{", "}"), ("_{", "}"), (r"\frac{a}{", "}"), (r"\sqrt{", "}"), (r"\left(", r"\right."),
    (r"\begin{cases}", r"\end{cases}"), (r"\begin{aligned}", r"\end{aligned}"), (r"\boxed{", "}"),
    (r"\begin{array}{|c|}", r"\end{array}"), ("(", ")"),
]  # fmt: skip


def scrambled(count, seed=1):
    """Random runs of LaTeX, of which about half can be read."""
    rng = random.Random(seed)

    def run(depth):
        parts = []
        for _ in range(rng.randint(0, 5)):
            nest = depth and rng.random() < 0.3
            parts.append(run(depth - 1).join(rng.choice(_WRAPPERS)) if nest else rng.choice(_PIECES))
        return " ".join(parts) + " "

    return ["x " + run(3) for _ in range(count)]


def bell():
    x = tuple(n / 10 for n in range(-40, 41))
    y = tuple(math.exp(-value * value / 2) for value in x)
    return Figure((Layer("line", x, y, "null"), Layer("area", x[55:], y[55:], "tail", 1)), "z", "density")

import re
from textwrap import dedent

import pytest
from rich.cells import cell_len

from studykit.render.linear import linear
from studykit.render.math.reader import read
from studykit.render.terminal import render_math
from tests.render.samples import COURSE, LECTURE, scrambled


def drawn(tex, width=80):
    return "\n".join("".join(span.text for span in line) for line in render_math(tex, width))


PICTURES = {
    r"T=\frac{\bar X-\mu_0}{S/\sqrt n}\sim t_{n-1}": """
            X̄ − μ₀
        T = ────── ∼ tₙ₋₁
             S/√n""",
    r"\frac1n\sum_{i=1}^n (x_i-\bar x)^2": """
        1  n
        ─  ∑  (xᵢ − x̄)²
        n i=1""",
    r"\int_{-\infty}^x f(t)\,dt": """
        ⌠x
        ⎮   f(t) dt
        ⌡−∞""",
    r"\sqrt{\frac{pq}{n}}+\sqrt{2\pi}": """
         ┌──
         │pq    __
         │── + √2π
        ╲│n""",
    r"\binom{n}{k}e^{-\lambda}": """
        ⎛n⎞ −λ
        ⎜ ⎟e
        ⎝k⎠""",
    r"A=\begin{bmatrix}1&-2\\30&4\\5&6\end{bmatrix}": """
            ⎡ 1   −2 ⎤
        A = ⎢ 30  4  ⎥
            ⎣ 5   6  ⎦""",
    r"f(x)=\begin{cases}1&\text{if $x>0$}\\0&\text{otherwise}\end{cases}": """
               ⎧ 1   if x > 0
        f(x) = ⎨
               ⎩ 0   otherwise""",
    r"\begin{aligned}a+b&=c\\&\le d\end{aligned}": """
        a + b = c
              ≤ d""",
    r"\underbrace{a+b+c}_{\text{sum}}\xrightarrow{d}\boxed{Z}": """
                   d  ┌───┐
        a + b + c ──→ │ Z │
        ╰───┬───╯     └───┘
           sum""",
}


@pytest.mark.parametrize("tex", PICTURES)
def test_display_math_is_laid_out_in_two_dimensions(tex):
    assert drawn(tex) == dedent(PICTURES[tex]).strip("\n")


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"\frac{a+b}{2c}", "(a + b)/(2c)"),
        (r"\frac{1}{2}x", "(1/2)x"),
        (r"2\frac13", "2(1/3)"),
        (r"a/\frac{b}{c}", "a/(b/c)"),
        (r"\frac{a}{b/c}", "a/(b/c)"),
        (r"\frac{a}{b}^2", "(a/b)²"),
        (r"\frac{1}{n(n-1)}", "1/(n(n − 1))"),
        (r"\frac{1}{f(x)}+\frac{1}{k!}", "1/f(x) + 1/k!"),
        (r"\frac{\log x}{2}", "(log x)/2"),
        (r"\frac{{a+b}}{2}", "(a + b)/2"),
        (r"\frac{1}{\mathrm{a+b}}", "1/(a + b)"),
        (r"\sqrt n x+\sqrt{nx}+\sqrt{x^2}", "√n x + √(nx) + √(x²)"),
        (r"\sqrt23", "√2 3"),
        (r"x\sqrt[3]{y}", "x ³√y"),
        (r"x^23", "x²3"),
        (r"e^{-x^2/2}y", "e^(−x²/2) y"),
        (r"e^{x^2}", "e^(x²)"),
        (r"{x^a}^b", "(xᵃ)ᵇ"),
        (r"\sigma_X\sigma_Y", "σ_X σ_Y"),
        (r"\chi^2_{n-1}", "χ²ₙ₋₁"),
        (r"P(A|B)+2|x|-|-y|", "P(A | B) + 2|x| − |−y|"),
        (r"P(|X|>1|Y)", "P(|X| > 1 | Y)"),
        (r"H_0:\mu=-1", "H₀: μ = −1"),
        (r"1{,}000.5+.5", "1,000.5 + .5"),
        (r"\hat\beta_1+\overline{XY}", "β̂₁ + X̅Y̅"),
        (r"\binom nk", "C(n, k)"),
        (r"n\operatorname{Var}(X)+\log x", "n Var(X) + log x"),
        (r"x\not\in\R", "x ∉ ℝ"),
        ("5% + x % a comment", "5% + x"),
    ],
)
def test_linear_math_keeps_its_meaning(tex, text):
    assert linear(f"${tex}$") == text


def test_wide_math_breaks_at_relations_and_then_at_operators():
    tex = "abc+def+ghi=jkl+mno+pqr=s"
    assert drawn(tex, 24) == "abc + def + ghi\n  = jkl + mno + pqr = s"
    assert drawn("abc+def+ghi+jkl+mno+pqr", 20) == "abc + def + ghi\n  + jkl + mno + pqr"


def test_a_fraction_too_wide_to_stack_goes_linear():
    assert drawn(r"\frac{aaaa+bbbb+cccc+dddd}{n-1}", 22) == "(aaaa + bbbb + cccc\n  + dddd)/(n − 1)"


@pytest.mark.parametrize("width", [80, 40, 12])
def test_no_formula_shows_latex_or_loses_a_digit(width):
    for tex in COURSE + LECTURE:
        text = drawn(tex, width)
        assert not read(tex).fault, tex
        assert not re.search(r"\\|[_^]\{", text), tex
        assert max(map(cell_len, text.split("\n"))) <= width, tex
        assert sum(map(str.isdigit, text)) == sum(map(str.isdigit, drawn(tex, 500))), tex


def test_what_sympy_prints_can_be_read():
    import sympy as s

    x, n, theta = s.symbols("x n theta_hat", positive=True)
    f = s.Function("f")
    for value in [
        s.Piecewise((x, s.And(x > 1, x < 2)), (0, True)),
        s.Sum(1 / x**n, (n, 0, s.oo)), s.Product(x, (n, 1, 3)),
        s.Integral(s.exp(-(x**2)), (x, 0, 1)), s.Derivative(f(x, n), x, 2), s.Limit(1 / x, x, 0),
        s.Matrix([[1, x], [theta, 2]]), s.eye(12), s.erf(x) + s.erfc(x) + s.gamma(x) + s.lowergamma(n, x),
        s.polygamma(1, x) + s.beta(x, n) + s.binomial(n, x) + s.factorial(n), s.floor(x) + s.ceiling(x),
        s.Abs(x - 1) + s.Max(x, 1) + s.sign(x - 1) + s.Mod(n, 3), s.root(x, 3) + s.Float("1e-30") + s.atan(x),
        s.Interval.Lopen(0, 1) | s.FiniteSet(3), s.Subs(f(x), x, 1), s.hyper((1,), (2,), x), s.EulerGamma,
        s.meijerg([1], [], [], [0], x), s.Heaviside(x - 1) + s.KroneckerDelta(n, 1), s.nan, s.zoo, s.S.Reals,
        s.Ne(x, 1), s.Order(x**2),
        s.LambertW(x) + s.besseli(0, x) + s.RisingFactorial(x, n), s.true, (x, [n]),
    ]:  # fmt: skip
        tex = s.latex(value)
        assert not read(tex).fault, tex
        assert "\\" not in drawn(tex), tex


def test_scrambled_latex_always_fits():
    for tex in scrambled(1200):
        for width in (60, 18, 5):
            assert max(map(cell_len, drawn(tex, width).split("\n"))) <= width, tex


@pytest.mark.parametrize(
    ("tex", "reason"),
    [
        ("{" * 5000 + "x" + "}" * 5000, "nested"),
        ("(" * 5000, "nested"),
        (r"\sqrt" * 5000 + " x", "nested"),
        ("x+" * 20_000, "longer"),
        (r"\def\a{\a\a}\a", "never ends"),
        (r"\frac{1}", "lacks its argument"),
        (r"\left( x", r"\right is missing"),
        ("x^a^b", "two subscripts or superscripts"),
        (r"\begin{tikzpicture} x \end{tikzpicture}", "not a known environment"),
    ],
    ids=lambda value: value[:12],
)
def test_unreadable_math_says_why_and_shows_its_source(tex, reason):
    assert reason in read(tex).fault
    assert drawn(tex).startswith(tex[:5])


def test_math_just_inside_the_nesting_limit_is_drawn():
    for opening in ("x^{", r"\frac{1}{", r"\sqrt{", r"\hat{", "x_{(", r"\overline{y"):
        tex = opening * 18 + "Q" + "}" * 18
        assert not read(tex).fault
        assert "Q" in drawn(tex)

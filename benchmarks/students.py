"""Simulated honest and mistaken students on every problem template.

python benchmarks/students.py [--quick] [--variants N] [--each] [SELECTOR ...]

The students work the author's steps with a pencil of their own: nothing here comes from the marker's
routes. They meet the marker only by typing an answer.
"""

import argparse
import math
from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import NormalDist

from studykit.content.library import Library
from studykit.errors import StudykitError
from studykit.expr import show, tree
from studykit.expr.evaluator import evaluate
from studykit.marking.judge import judge
from studykit.parallel import spread
from studykit.problems.generate import draw

NUMERIC = ("number", "integer", "probability", "interval", "list", "matrix")
JOTTED = ("sqrt", "mean", "sd", "var", "exp", "log")


@dataclass(frozen=True)
class Student:
    name: str
    figures: int | None = None
    """Kept in each result that is written down, and never fewer than two decimals."""
    tables: bool = False
    z_places: int = 2

    def work(self, run, answer):
        values = dict(run.values)
        for step in run.script.behind(answer.name):
            if not step.formula and not any(hasattr(values.get(name), "free_symbols") for name in step.reads):
                value = self.calculate(step.value, values, outermost=True)
            else:
                value = evaluate(step.value, values, formula=step.formula)
            values.update(zip(step.names, value if len(step.names) > 1 else [value], strict=True))
            values.update({name: self.jot(values[name]) for name in step.names if name != answer.name})
        return values[answer.name]

    def calculate(self, node, values, outermost=False):
        def worked(parts):
            names = [f"{id(node)}.{position}" for position in range(len(parts))]
            values.update(
                {name: self.calculate(part, values) for name, part in zip(names, parts, strict=True)}
            )
            return tuple(map(tree.Name, names))

        match node:
            case tree.Binary("+" | "-" | "*" | "/" | "^" as op, left, right):
                return evaluate(tree.Binary(op, *worked([left, right])), values)
            case tree.Vector(items):
                return evaluate(tree.Vector(worked(items)), values)
            case tree.Call(tree.Name("abs" | "ceil" | "floor"), args):
                return evaluate(replace(node, args=worked(args)), values)
            case tree.Call(tree.Name(name), args) if name in JOTTED:
                value = evaluate(replace(node, args=worked(args)), values)
                return value if outermost else self.jot(value)
            case tree.Call(tree.Attribute(owner, "cdf" | "sf" | "quantile" | "upper" as method), (argument,)):
                law, x = evaluate(owner, values), self.calculate(argument, values)
                if (
                    self.tables
                    and isinstance(x, int | float | Fraction)
                    and (read := self.look_up(law, method, x))
                ):
                    return read
                return getattr(law, method)(x)
        return evaluate(node, values)

    def look_up(self, law, method, x):
        """None where no table helps, or where it shows only zeros and a calculator is needed."""
        family = getattr(law, "family", "")
        if family == "Normal" and method in ("cdf", "sf"):
            area = round(NormalDist().cdf(round(float((x - law.mean) / law.sd), 2)), 4)
            return None if area in (0, 1) else area if method == "cdf" else 1 - area
        if family == "Normal":
            z = round(NormalDist().inv_cdf(float(x if method == "quantile" else 1 - x)), self.z_places)
            return law.mean + law.sd * Fraction(str(z))
        if family in ("StudentT", "ChiSquared") and method in ("quantile", "upper"):
            return round(getattr(law, method)(x), 3)
        if family == "FDist" and method in ("quantile", "upper") and getattr(law, method)(x) > 1:
            return round(getattr(law, method)(x), 2)
        return None

    def jot(self, value):
        if isinstance(value, tuple):
            return tuple(map(self.jot, value))
        if not self.figures or not isinstance(value, float | Fraction) or not value or math.isinf(value):
            return value
        places = max(2, self.figures - 1 - math.floor(math.log10(abs(value))))
        return Fraction(f"{float(value):.{places}f}")


STUDENTS = (
    Student("Calculator"),
    Student("Tables", tables=True),
    Student("Four figures and tables", 4, True, 3),
    Student("Three figures", 3),
    Student("Three figures and tables", 3, True),
)


def type_in(value, key, figures=3):
    """As the question asks on paper."""
    if isinstance(value, dict):
        return "; ".join(f"#{place}" for place, holds in enumerate(value.values(), 1) if holds) or "none"
    if key.kind not in NUMERIC or key.exact or (key.kind == "integer" and value % 1 == 0):
        return show.source(value)
    if isinstance(value, tuple):
        return f"[{', '.join(type_in(item, key, figures) for item in value)}]"
    if "decimal" in key.precision or "nearest" in key.precision:
        places = int(key.precision.split()[1]) if "decimal" in key.precision else 0
        return f"{float(value):.{places + figures - 3}f}"
    return f"{float(value):.{6 if key.tolerance else figures}g}"


def sit(task):
    """Counts of (student or slip, whether marked as it should be) for one template."""
    item, variants = task
    counts = Counter()
    for seed in range(variants):
        variant, run = draw(item, seed)
        for part, block in zip(variant.parts, run.script.parts, strict=True):
            pairs = list(zip(part.keys, block.answers, strict=True))
            for key, answer in pairs:
                for student in STUDENTS if key.kind in NUMERIC and not key.exact else ():
                    accepted = is_accepted(lambda s=student, a=answer, r=run: s.work(r, a), key, 3)
                    counts[student.name, key.name, accepted] += 1
            for slip in block.slips:
                marks = [
                    is_accepted(
                        lambda s=slip, a=answer, r=run: r.redo(a.name, r.mistake(s))[a.name], key, 4, True
                    )
                    for key, answer in pairs
                    if slip in answer.slips
                ]
                counts["Slips", f"line {slip.step.line}", not all(marks)] += 1
    return item.id, counts


def is_accepted(work, key, figures, if_stuck=False):
    try:
        return judge(type_in(work(), key, figures), key).status == "correct"
    except StudykitError:
        return if_stuck


def share(counts, who):
    marked = Counter()
    for (name, _, fair), count in counts.items():
        marked[fair] += count * (name in who)
    return marked.total(), marked[True] / marked.total() if marked.total() else 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("selectors", nargs="*")
    parser.add_argument("--variants", type=int, default=40)
    parser.add_argument("--quick", action="store_true", help="five variants of each template")
    parser.add_argument("--each", action="store_true", help="also list the templates that fall short")
    arguments = parser.parse_args()
    problems = [item for item in Library(None).select(arguments.selectors).items if item.kind == "problem"]
    results = dict(spread(sit, [(item, 5 if arguments.quick else arguments.variants) for item in problems]))
    total, honest = sum(results.values(), Counter()), [student.name for student in STUDENTS]
    print(f"| Students, on {len(problems)} templates | Answers | Marked as they should be |\n|---|---|---|")
    for label, who in (*((name, [name]) for name in honest), ("All honest", honest), ("Slips", ["Slips"])):
        print("| {} | {:,} | {:.2%} |".format(label, *share(total, who)))
    if arguments.each:
        print("\n| Template | Honest accepted | Slips rejected | Where |\n|---|---|---|---|")
        for name, counts in results.items():
            fair, strict = share(counts, honest)[1], share(counts, ["Slips"])[1]
            if fair < 0.995 or strict < 0.95:
                where = Counter()
                for (_, place, right), count in counts.items():
                    where[place] += count * (not right)
                places = ", ".join(f"{place} ({count})" for place, count in (+where).most_common())
                print(f"| {name} | {fair:.1%} | {strict:.1%} | {places} |")


if __name__ == "__main__":
    main()

"""Random expressions and conditions, each in kith's language and in SQL."""
from __future__ import annotations

import json
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from worlds import LABELS, STANCES

PARAMETERS: dict[str, Any] = {"few": 3, "half": 0.5, "word": "iron"}
NUMBERS = ("integer", "real")
SUM, PRODUCT, OPERAND = range(3)  # how tightly an expression binds

FIELDS = {
    "ship": {"Health.value": "integer", "Health.max": "integer", "Position.x": "real", "Position.y": "real",
             "Orders.accuracy": "integer", "Orders.label": "string", "Orders.stance": "stance", "Orders.armed": "bool"},
    "faction": {"Wealth.gold": "integer"},
    "place": {"Position.x": "real", "Position.y": "real"},
}


@dataclass(frozen=True)
class Expression:
    kith: str
    sql: str
    kind: str
    needs: tuple[str, ...] = ()  # in SQL, that each entity has the component that is read
    binding: int = OPERAND
    is_exact: bool = True  # whether a sum of its values is the same in any order

    def bracketed_below(self, binding: int) -> str:
        return self.kith if self.binding >= binding else f"({self.kith})"


@dataclass(frozen=True)
class Condition:
    kith: str
    sql: str


def combined(kith: str, sql: str, kind: str, *parts: Expression, binding: int = OPERAND,
             rounds: bool = False) -> Expression:
    needs = tuple(need for part in parts for need in part.needs)
    return Expression(kith, sql, kind, needs, binding, not rounds and all(part.is_exact for part in parts))


def literal(value: Any) -> Expression:
    kind = {int: "integer", float: "real", str: "string", bool: "bool"}[type(value)]
    return Expression(json.dumps(value, ensure_ascii=False), f"({value!r})", kind)


def field(name: str, kind: str, source: Expression) -> Expression:
    component, member = name.split(".")
    row = f"from {component} where {component}.e = {source.sql}"
    text = name if source.kith == "$this" else f"{name}({source.kith})"
    return Expression(text, f"(select {member} {row})", kind, (f"exists (select 1 {row})",))


def distance(a: Expression, b: Expression) -> Expression:
    ax, ay, bx, by = (field(f"Position.{axis}", "real", end) for end in (a, b) for axis in "xy")
    dx, dy = f"({ax.sql} - {bx.sql})", f"({ay.sql} - {by.sql})"
    return combined(f"distance(Position({a.kith}), Position({b.kith}))", f"sqrt({dx} * {dx} + {dy} * {dy})", "real",
                    ax, bx, rounds=True)


class Scope:
    """Makes expressions of some variables and columns. In a term, an entity must have each component that is read."""

    def __init__(self, random: Random, columns: list[Expression], in_term: bool) -> None:
        self.random = random
        self.in_term = in_term
        self.operands = list(columns)
        variables = [column for column in columns if column.kith.startswith("$")]
        for variable in variables:
            self.operands += [field(name, kind, variable) for name, kind in FIELDS.get(variable.kind, {}).items()]
            self.operands.append(Expression(f"name({variable.kith})",
                                            f"(select name from Name where Name.e = {variable.sql})", "string"))
            for other in variables:
                self.add_operands_of_two(variable, other)

    def add_operands_of_two(self, a: Expression, b: Expression) -> None:
        if a.kind == "ship" and b.kind == "good":
            row = f"from Cargo where Cargo.s = {a.sql} and Cargo.t = {b.sql}"
            self.operands.append(Expression(f"Cargo.tons({a.kith}, {b.kith})", f"(select tons {row})", "integer",
                                            (f"exists (select 1 {row})",)))
        elif a.kind == "ship" and b.kind in ("ship", "place") and a != b:
            self.operands.append(distance(a, b))

    def key(self) -> Expression:
        """An expression of any type, which reads the row."""
        operand = self.random.choice(self.operands)
        if operand.kind == "string" and self.random.random() < 0.3:
            operand = combined(f"length({operand.kith})", f"length({operand.sql})", "integer", operand)
        for _ in range(self.random.choice([0, 0, 1, 1, 2, 3]) if operand.kind in NUMBERS else 0):
            operand = self.random.choice([self.arithmetic, self.arithmetic, self.function])(operand)
        return operand

    def number(self) -> Expression:
        if self.random.random() < 0.5 and (key := self.key()).kind in NUMBERS:
            return key
        if self.random.random() < 0.2:
            name = self.random.choice(["few", "half"])
            return replace(literal(PARAMETERS[name]), kith=f"@{name}")
        return literal(self.random.choice([0, 1, 2, 3, 7, 20, -3, 0.5, 2.0, -1.25]))

    def arithmetic(self, operand: Expression) -> Expression:
        a, b = self.random.sample([operand, self.number()], 2)
        whole = a.kind == b.kind == "integer"
        symbol = self.random.choice("+-*/%" if whole else "+-*/")
        binding = SUM if symbol in "+-" else PRODUCT
        left = f"cast({a.sql} as real)" if symbol == "/" else a.sql
        return combined(f"{a.bracketed_below(binding)} {symbol} {b.bracketed_below(binding + 1)}",
                        f"({left} {symbol} {b.sql})", "integer" if whole and symbol != "/" else "real", a, b,
                        binding=binding, rounds=symbol == "/")

    def function(self, a: Expression) -> Expression:
        name = self.random.choice(["-", "abs", "floor", "sqrt", "least", "greatest", "coalesce"])
        if name == "-":
            return combined(f"-{a.bracketed_below(OPERAND)}", f"(- {a.sql})", a.kind, a)
        if name == "sqrt":  # SQLite has no NaN
            return combined(f"sqrt(abs({a.kith}))", f"sqrt(abs({a.sql}))", "real", a, rounds=True)
        if name in ("abs", "floor"):
            return combined(f"{name}({a.kith})", f"{name}({a.sql})", a.kind, a)
        b = self.number()
        in_sql = {"least": "min", "greatest": "max"}.get(name, name)
        return combined(f"{name}({a.kith}, {b.kith})", f"{in_sql}({a.sql}, {b.sql})",
                        a.kind if a.kind == b.kind else "real", a, b)

    def partner(self, left: Expression) -> Expression:
        """Something that `left` compares with."""
        if left.kind in NUMBERS:
            return self.number()
        options = [operand for operand in self.operands if operand.kind == left.kind and operand != left] or [left]
        if left.kind == "string":
            options += [literal(self.random.choice(LABELS)), replace(literal(PARAMETERS["word"]), kith="@word")]
        elif left.kind == "stance":
            options += [Expression(stance, repr(stance), "stance") for stance in STANCES]
        elif left.kind == "bool":
            options += [literal(True), literal(False)]
        return self.random.choice(options)

    def comparison(self) -> Condition:
        left = self.key()
        if self.random.random() < 0.15:
            symbol, test = self.random.choice([("==", "is"), ("!=", "is not")])
            both = combined(f"{left.kith} {symbol} null", f"{left.sql} {test} null", "bool", left)
        else:
            right = self.partner(left)
            symbol = self.random.choice(["==", "!="] + ([] if left.kind == "bool" else ["<", "<=", ">", ">="]))
            both = combined(f"{left.kith} {symbol} {right.kith}", f"coalesce({left.sql} {symbol} {right.sql}, false)",
                            "bool", left, right)
        return Condition(both.kith, "(" + " and ".join([*(both.needs if self.in_term else ()), both.sql]) + ")")

    def condition(self) -> Condition:
        """A comparison, or two joined by `||`."""
        a = self.comparison()
        if self.random.random() < 0.7:
            return a
        b = self.comparison()
        return Condition(f"{a.kith} || {b.kith}", f"({a.sql} or {b.sql})")

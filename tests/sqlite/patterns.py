"""The rules and terms of a random query, and the SQL that finds the same rows."""
from __future__ import annotations

from random import Random

from expressions import Condition, Expression, Scope

# Three ways to write the closure of Step.
RECURSIONS = ["Reach($a, $b), Step($b, $c)", "Step($a, $b), Reach($b, $c)", "Reach($a, $b), Reach($b, $c)"]


class Pattern:
    """Starts with `Ship`, and adds terms on the ships that it has so far."""

    def __init__(self, random: Random, terms: int) -> None:
        self.random = random
        self.rules: dict[str, str] = {}
        self.rule_tables: list[str] = []
        self.terms = ["Ship"]
        self.tables = ["Ship t0"]
        self.tests = ["true"]
        self.variables = [Expression("$this", "t0.e", "ship")]
        makers = [self.add_pair, self.add_pair, self.add_link, self.add_link, self.add_comparison, self.add_comparison,
                  self.add_negation, self.add_tag_rule, self.add_value_join]
        for _ in range(terms):
            random.choice(makers)(random.choice([each for each in self.variables if each.kind == "ship"]))
        if random.random() < 0.3:
            self.terms.append("?(DockedTo, $port)")
            self.variables.append(Expression("$port", "(select t from DockedTo where s = t0.e)", "place"))

    def text(self) -> str:
        return "".join(self.rules.values()) + ", ".join(self.terms)

    def sql(self) -> str:
        """Its columns are named as the variables are."""
        tables = "with recursive " + ", ".join(self.rule_tables) if self.rule_tables else ""
        columns = ", ".join(f"{variable.sql} as {variable.kith[1:]}" for variable in self.variables)
        return f"{tables} select {columns} from {', '.join(self.tables)} where {' and '.join(self.tests)}"

    def join(self, table: str) -> str:
        alias = f"t{len(self.tables)}"
        self.tables.append(f"{table} {alias}")
        return alias

    def new_variable(self, kind: str, sql: str) -> Expression:
        self.variables.append(Expression(f"${kind}{len(self.variables)}", sql, kind))
        return self.variables[-1]

    def condition_on(self, name: str, sql: str) -> Condition:
        return Scope(self.random, [Expression(name, sql, "ship")], in_term=True).condition()

    def add_pair(self, ship: Expression) -> None:
        relation, kind = self.random.choice([("OwnedBy", "faction"), ("DockedTo", "place"), ("Cargo", "good")])
        pair = self.join(relation)
        self.tests.append(f"{pair}.s = {ship.sql}")
        self.terms.append(f"{relation}({ship.kith}, {self.new_variable(kind, f'{pair}.t').kith})")

    def add_link(self, ship: Expression) -> None:
        """To or from another ship, which is new unless the link closes a cycle."""
        relation, table = self.link()
        pair = self.join(table)
        near, far = self.random.sample("st", 2)
        if self.random.random() < 0.25:
            other = self.random.choice([each for each in self.variables if each.kind == "ship"])
            self.tests.append(f"{pair}.{far} = {other.sql}")
        else:
            other = self.new_variable("ship", f"{pair}.{far}")
        self.tests.append(f"{pair}.{near} = {ship.sql}")
        source, target = (ship, other) if near == "s" else (other, ship)
        self.terms.append(f"{relation}({source.kith}, {target.kith})")

    def add_comparison(self, _: Expression) -> None:
        condition = Scope(self.random, self.variables, in_term=True).condition()
        self.terms.append(condition.kith)
        self.tests.append(condition.sql)

    def add_negation(self, ship: Expression) -> None:
        relation, table = self.link()
        local = f"$local{len(self.terms)}"
        condition = self.condition_on(local, "pair.t")
        self.terms.append(f"!{{ {relation}({ship.kith}, {local}), {condition.kith} }}")
        self.tests.append(f"not exists (select 1 from {table} pair where pair.s = {ship.sql} and {condition.sql})")

    def add_value_join(self, ship: Expression) -> None:
        own, others = self.join("Health"), self.join("Health")
        other = self.new_variable("ship", f"{others}.e")
        self.terms += [f"Ship({other.kith})", f"Health.value({other.kith}) == Health.value({ship.kith}) + 1"]
        self.tests += [f"{own}.e = {ship.sql}", f"{others}.e in Ship", f"{others}.value = {own}.value + 1"]

    def add_tag_rule(self, ship: Expression) -> None:
        if "Chosen" not in self.rules:
            own, liked = self.condition_on("$this", "Ship.e"), self.condition_on("$b", "Likes.t")
            self.rules["Chosen"] = f"let Chosen = Ship, {own.kith}; let Chosen($a) = Likes($a, $b), {liked.kith}; "
            self.rule_tables.append(
                f"Chosen(e) as (select e from Ship where {own.sql} union select s from Likes where {liked.sql})")
        sign, test = self.random.choice([("", "in"), ("!", "not in")])
        self.terms.append(f"{sign}Chosen({ship.kith})")
        self.tests.append(f"{ship.sql} {test} Chosen")

    def link(self) -> tuple[str, str]:
        """A relation between ships, and a table of its pairs."""
        return self.random.choice([lambda: ("Likes", "Likes"), self.hops, self.closure_rule, self.mutual_rules])()

    def hops(self) -> tuple[str, str]:
        least = self.random.randint(0, 3)
        most = self.random.randint(max(least, 1), 4)
        text, most = self.random.choice([(f"{least},{most}", most), (f"{least},", 99), (f"{least}", least)])
        itself = "union select e, e from Ship" if least == 0 else ""
        return f"Likes{{{text}}}", f"(select s, t from Hops where n between {least} and {most} {itself})"

    def closure_rule(self) -> tuple[str, str]:
        if "Reach" not in self.rules:
            condition = self.condition_on("$b", "Likes.t")
            self.rules["Reach"] = (f"let Step($a, $b) = Likes($a, $b), {condition.kith}; "
                                   "let Reach($a, $b) = Step($a, $b); "
                                   f"let Reach($a, $c) = {self.random.choice(RECURSIONS)}; ")
            self.rule_tables += [f"Step(s, t) as (select s, t from Likes where {condition.sql})",
                                 "Reach(s, t) as (select s, t from Step union "
                                 "select Reach.s, Step.t from Reach join Step on Step.s = Reach.t)"]
        return "Reach", "Reach"

    def mutual_rules(self) -> tuple[str, str]:
        """Walks of an odd and of an even length."""
        if "Odd" not in self.rules:
            self.rules["Odd"] = ("let Odd($a, $b) = Likes($a, $b); let Odd($a, $c) = Even($a, $b), Likes($b, $c); "
                                 "let Even($a, $c) = Likes($a, $b), Odd($b, $c); ")
            self.rule_tables.append("Walk(s, t, odd) as (select s, t, 1 from Likes union "
                                    "select Walk.s, Likes.t, 1 - odd from Walk join Likes on Likes.s = Walk.t)")
        odd = self.random.randint(0, 1)
        return ["Even", "Odd"][odd], f"(select s, t from Walk where odd = {odd})"

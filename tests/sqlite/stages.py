"""A random query: a pattern and its stages. In SQL, each stage selects from the one before, which is called `r`."""
from __future__ import annotations

from dataclasses import replace
from random import Random

from expressions import NUMBERS, Expression, Scope
from patterns import Pattern


class Query:
    def __init__(self, random: Random, terms: int, stages: int) -> None:
        pattern = Pattern(random, terms)
        self.random = random
        self.text = pattern.text()
        self.steps = [f"select *, 0 as place from ({pattern.sql()})"]  # `place` is a row's position, once sorted
        self.columns = [replace(variable, sql=f"r.{variable.kith[1:]}") for variable in pattern.variables]
        self.has_cells = False
        self.is_ordered = False
        self.names_used = 0
        for _ in range(stages):
            random.choice([self.add_select, self.add_distinct, self.add_where, self.add_aggregates, self.add_aggregates,
                           self.add_sort, self.add_limit, self.add_limit_by, self.add_offset])()

    def names(self) -> list[str]:
        return [column.kith.lstrip("$") for column in self.columns]

    def sql(self) -> str:
        tables = ", ".join(f"step{number} as materialized ({step})" for number, step in enumerate(self.steps))
        return f"with {tables} select {', '.join(self.names())} from {self.rows()} order by place"

    def rows(self) -> str:
        return f"step{len(self.steps) - 1} r"

    def add(self, stage: str, sql: str) -> None:
        self.text += f" |> {stage}"
        self.steps.append(sql)

    def scope(self) -> Scope:
        return Scope(self.random, self.columns, in_term=False)

    def keys(self, least: int, most: int) -> list[Expression]:
        scope = self.scope()
        return list(dict.fromkeys(scope.key() for _ in range(self.random.randint(least, most))))

    def make_columns(self, keys: list[Expression]) -> tuple[list[str], str]:
        """Gives each key as kith names it, and all of them as SQL does. A variable keeps its name."""
        texts, self.columns, self.has_cells = [], [], True
        for key in keys:
            self.names_used += 1
            is_variable = key.kith.startswith("$")
            name = key.kith if is_variable else f"c{self.names_used}"
            texts.append(name if is_variable else f"{key.kith} as {name}")
            self.columns.append(Expression(name, f"r.{name.lstrip('$')}", key.kind, is_exact=key.is_exact))
        return texts, ", ".join(f"{key.sql} as {name}" for key, name in zip(keys, self.names()))

    def add_select(self) -> None:
        texts, columns = self.make_columns(self.keys(1, 4))
        self.add("select " + ", ".join(texts), f"select {columns}, place from {self.rows()}")

    def add_distinct(self) -> None:
        texts, columns = self.make_columns(self.keys(1, 2))
        self.add("distinct " + ", ".join(texts), f"select distinct {columns}, 0 as place from {self.rows()}")
        self.is_ordered = False

    def add_where(self) -> None:
        conditions = [self.scope().condition() for _ in range(self.random.choice([1, 1, 2]))]
        self.add("where " + ", ".join(each.kith for each in conditions),
                 f"select * from {self.rows()} where " + " and ".join(each.sql for each in conditions))

    def aggregate(self) -> Expression:
        key = self.scope().key()
        options = [Expression("count", "count(*)", "integer"),
                   Expression(f"count {key.kith}", f"count({key.sql})", "integer"),
                   Expression(f"count distinct {key.kith}", f"count(distinct {key.sql})", "integer")]
        if key.kind in NUMBERS:
            options += [replace(key, kith=f"{name} {key.kith}", sql=f"{name}({key.sql})") for name in ("min", "max")]
        if key.kind in NUMBERS and key.is_exact:
            options += 2 * [Expression(f"sum {key.kith}", f"coalesce(sum({key.sql}), 0)", key.kind),
                            Expression(f"avg {key.kith}", f"avg({key.sql})", "real", is_exact=False)]
        return self.random.choice(options)

    def add_aggregates(self) -> None:
        keys = self.keys(0, 2)
        texts, columns = self.make_columns(keys + [self.aggregate() for _ in range(self.random.randint(1, 3))])
        by = " by " + ", ".join(texts[:len(keys)]) if keys else ""
        groups = "group by " + ", ".join(key.sql for key in keys) if keys else ""
        self.add(", ".join(texts[len(keys):]) + by, f"select {columns}, 0 as place from {self.rows()} {groups}")
        self.is_ordered = False

    def add_sort(self) -> None:
        """A sort is stable. The first one ends with every column, so that only equal rows tie."""
        keys = [(key, self.random.choice(["", " desc"]))
                for key in self.keys(1, 2) + ([] if self.is_ordered else self.columns)]
        order = ", ".join(f"{key.sql}{direction} nulls last" for key, direction in keys)
        self.add("sort " + ", ".join(key.kith + direction for key, direction in keys),
                 f"select {', '.join(self.names())}, row_number() over (order by {order}, r.place) as place "
                 f"from {self.rows()}")
        self.is_ordered = True

    def count_of_sorted_rows(self, counts: list[int]) -> int:
        if not self.is_ordered:
            self.add_sort()
        return self.random.choice(counts)

    def add_limit(self) -> None:
        count = self.count_of_sorted_rows([0, 1, 5, 12, 12, 270])
        self.add(f"limit {count}", f"select * from {self.rows()} order by place limit {count}")

    def add_offset(self) -> None:
        count = self.count_of_sorted_rows([0, 1, 2, 5, 12, 270])
        self.add(f"offset {count}", f"select * from {self.rows()} order by place limit -1 offset {count}")

    def add_limit_by(self) -> None:
        count, keys = self.count_of_sorted_rows([1, 2, 3]), self.keys(1, 2)
        rank = f"row_number() over (partition by {', '.join(key.sql for key in keys)} order by place)"
        self.add(f"limit {count} by " + ", ".join(key.kith for key in keys),
                 f"select {', '.join(self.names())}, place from (select *, {rank} as rank from {self.rows()}) "
                 f"where rank <= {count}")

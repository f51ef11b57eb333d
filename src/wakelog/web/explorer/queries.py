"""Edits to the text of a query. Filters change only their own terms and leave the rest as it was typed."""

import re
from dataclasses import dataclass

from wakelog.query.grammar import quote

TOKEN = re.compile(r'(?:"(?:\\.|[^"\\])*"?|“[^”]*”|[^\s()"])+|[()]')


def term(field: str, *values: str) -> str:
    return f"{field}:{','.join(map(quote, values))}"


def _field(clause: str) -> str:
    return clause.partition(":")[0].lower() if ":" in clause else ""


@dataclass(frozen=True)
class QueryText:
    """A query as the clauses that are ANDed at its top level."""

    clauses: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> "QueryText":
        clauses: list[str] = []
        depth, start = 0, None
        for token in TOKEN.finditer(text):
            word = token[0]
            if depth == 0 and word == "OR":
                return cls((f"({text.strip()})",))
            if depth == 0 and word == "AND":
                continue
            start = token.start() if start is None else start
            depth += (word == "(") - (word == ")")
            if depth <= 0 and word != "NOT" and word.strip("-"):
                clauses.append(text[start : token.end()])
                start = None
        return cls((*clauses, *([] if start is None else [text[start:]])))

    def __str__(self) -> str:
        return " ".join(self.clauses)

    def values(self, field: str) -> list[str]:
        lists = (clause.partition(":")[2] for clause in self.clauses if _field(clause) == field)
        items = (item for text in lists for item in re.findall(r'"((?:\\.|[^"\\])*)"|([^,]+)', text))
        return [plain or re.sub(r"\\(.)", r"\1", escaped) for escaped, plain in items]

    def only(self, *fields: str) -> "QueryText":
        return QueryText(tuple(clause for clause in self.clauses if _field(clause) in fields))

    def without(self, *fields: str) -> "QueryText":
        return QueryText(tuple(clause for clause in self.clauses if _field(clause) not in fields))

    def choosing(self, field: str, values: list[str]) -> "QueryText":
        """Sets a field's values where the field already stands, or else at the end."""
        fields = [*map(_field, self.clauses), field]
        rest, at = self.without(field).clauses, fields.index(field)
        return QueryText((*rest[:at], *([term(field, *values)] if values else []), *rest[at:]))

    def toggling(self, field: str, value: str) -> "QueryText":
        chosen = self.values(field)
        others = [other for other in chosen if other.lower() != value.lower()]
        return self.choosing(field, others if others != chosen else [*chosen, value])

    def adding(self, text: str) -> "QueryText":
        """Narrows the query. A term takes the place of an earlier one on the same field."""
        added = QueryText.of(text).clauses
        replaced = (field for field in map(_field, added) if field[:1].isalpha() and field != "is")
        return QueryText(tuple(dict.fromkeys((*self.without(*replaced).clauses, *added))))

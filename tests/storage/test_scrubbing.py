"""FTS5's index, on its own, through more removals than a server could be put through in a test."""

import random
import sqlite3
from contextlib import closing

import pytest

from wakelog.query.tree import EVERYTHING
from wakelog.storage import sqlite_index


class Index:
    def __init__(self, connection):
        self.connection, self.held, self.scrubs, self._last = connection, {}, 0, 0
        self.random = random.Random(1)
        sqlite_index.create(self, "terms_1")

    def sql(self, statement, parameters=()):
        return self.connection.execute(statement, parameters).fetchall()

    def sql_many(self, statement, rows):
        self.connection.executemany(statement, rows)

    def load(self, table, columns, rows):
        self.sql_many(f"INSERT INTO {table} (rowid, terms) VALUES (?, ?)", rows)

    def commit(self, change, *arguments):
        with self.connection:
            return change(self, "terms_1", *arguments)

    def add(self, count):
        new = {self._last + n + 1: f"| {self.random.randbytes(8).hex()}" for n in range(count)}
        self._last += count
        self.held |= new
        self.commit(sqlite_index.add, list(new.items()))

    def remove_and_scrub(self, count, added_meanwhile=0):
        """The removed words that are still stored. A word may share its beginning with the one before."""
        gone = [
            (position, self.held.pop(position)) for position in self.random.sample(list(self.held), count)
        ]
        self.commit(sqlite_index.remove, gone)
        begun = False
        while not self.commit(sqlite_index.scrub, begun):
            begun = True
            self.add(added_meanwhile)
        self.scrubs += 1
        if (positions := self.commit(sqlite_index.start_again, self.scrubs)) is not None:
            self.scrubs = 0
            self.commit(sqlite_index.add, [(position, self.held[position]) for position in positions])
        stored = b"".join(block for (block,) in self.sql("SELECT block FROM terms_1_data"))
        return [terms for _, terms in gone[:20] if terms[-10:].encode() in stored]

    def positions(self):
        return [
            position for (position,) in self.sql(*sqlite_index.matching("terms_1", EVERYTHING, 0, 1 << 60))
        ]


@pytest.fixture
def index():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield Index(connection)


def test_removed_words_are_gone_whatever_shape_the_index_has(index, monkeypatch):
    monkeypatch.setattr(sqlite_index, "_PAGES_A_STEP", 4)
    pick = index.random.choice
    for _ in range(80):
        index.add(pick((1, 5, 1_200, 8_000)))
        left = pick((0, 3, 1_100, len(index.held) - 1))
        assert index.remove_and_scrub(max(1, len(index.held) - left), pick((0, 3))) == []
        assert index.positions() == sorted(index.held)


def test_an_index_outlasts_any_number_of_scrubs(index):
    index.add(2_200)
    for _ in range(1_050):
        assert index.remove_and_scrub(1) == []
    assert index.positions() == sorted(index.held)

from typing import Literal

from wakelog.model.problems import Problem

Kind = Literal[
    "edit",
    "gap",
    "reordering",
    "cut-off tail",
    "fork",
    "missing entry",
    "added entry",
    "new origin",
    "signature",
    "malformed",
]


class Fault(Problem):
    """Why a trail does not verify."""

    def __init__(self, kind: Kind, explanation: str) -> None:
        super().__init__(f"Not verified ({kind}). {explanation}")
        self.kind = kind

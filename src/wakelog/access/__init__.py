"""Companies, members, credentials, and what each may do."""

from wakelog.access.caller import Caller

__all__ = ["Caller"]

from uuid_utils import uuid7


def new_id() -> str:
    """A UUIDv7. Ids that sort by time keep the newest pages of an index in cache."""
    return str(uuid7())

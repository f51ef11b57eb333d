import re
from datetime import UTC, datetime
from pathlib import Path

from wakelog.model.events import Event
from wakelog.model.redaction import SECRET_FIELDS
from wakelog.query.fields import FIELDS, FLAGS
from wakelog.query.grammar import parse
from wakelog.query.tree import leaves

DOCS = Path(__file__).parents[2] / "docs"


def test_every_search_field_is_documented_and_every_example_parses():
    manual = (DOCS / "search.md").read_text()
    assert [name for name in FIELDS if f"`{name}:`" not in manual] == []
    assert [name for name in FLAGS if f"`{name}`" not in manual] == []
    for example in re.search(r"```text\n(.*?)```", manual, re.DOTALL)[1].splitlines():
        assert len(list(leaves(parse(example, datetime.now(UTC))))) > 1


def test_every_event_field_and_secret_name_is_documented():
    manual = (DOCS / "events.md").read_text()
    assert [name for name in (*Event.__struct_fields__, *SECRET_FIELDS) if f"`{name}`" not in manual] == []

import pytest


@pytest.fixture
def show(wakelog, tmp_path):
    """What `wakelog import` makes of a file with this content."""

    def run(content, *options):
        path = tmp_path / "events"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return wakelog("import", "--show", path, *options)

    return run

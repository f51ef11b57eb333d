from contextlib import closing

import pytest

from tests.support.installs import at, fill, seen, verified_against, wakelog
from tests.support.site import Site
from wakelog.model.problems import BadInput, Conflict, Unavailable
from wakelog.operations.check import check
from wakelog.operations.move import move
from wakelog.storage.settings import Settings


@pytest.mark.parametrize("archive_too", [False, True])
def test_a_moved_trail_keeps_its_origin_and_extends_earlier_checkpoints(postgres, tmp_path, archive_too):
    old, db = Settings(tmp_path / "data"), postgres.new_database()
    new = Settings(old.data, db, str(tmp_path / "elsewhere") if archive_too else None)
    with closing(Site(old).start()) as site:
        company = site.new_company()
        earlier, view = fill(company), seen(company)
        with pytest.raises(Unavailable, match="already using"):
            move(old, db, None)

    options = ["--to-archive", new.archive] if archive_too else []
    done = wakelog("move", "--data", old.data, "--to-db", db, *options)
    assert "Moved" in done.stdout, done.stderr
    assert not any(finding.faults for finding in check(new))
    with closing(Site(new).start()) as site:
        moved = at(site, company)
        assert seen(moved) == view
        now = verified_against(moved, earlier).checkpoint
        assert (now.origin, now.size > earlier.size) == (earlier.origin, True)
        assert len(moved.owner.search("type:admin.moved")) == 1
    with closing(Site(old)) as site, pytest.raises(Unavailable, match="has moved to PostgreSQL"):
        site.start()


def test_a_refused_move_leaves_the_install_serving(postgres, tmp_path):
    old, taken = Settings(tmp_path / "data"), Settings(tmp_path / "other", postgres.new_database())
    for settings in (old, taken):
        with closing(Site(settings).start()) as site:
            site.new_company()
    with pytest.raises(Conflict, match="already holds"):
        move(old, taken.db, None)
    with pytest.raises(BadInput, match="--to-db takes"):
        move(old, f"sqlite:///{tmp_path}/new.db", None)
    assert not any(finding.faults for finding in check(old))

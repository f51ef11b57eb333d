import shutil
import stat

import pytest

from tests.support.site import Api
from tests.support.trail import checkpoint, deployments, run_sql, verified, verifier_key
from wakelog.audit.origins import start_new_origin
from wakelog.storage.transaction import WAKELOG


def roll_back(company, size):
    """As putting an older copy of the database in place would."""
    company.write(run_sql, "DELETE FROM audit_leaves WHERE leaf >= ? AND company = ?", size)
    company.write(run_sql, "UPDATE companies SET audit_size = ? WHERE company = ?", size)


@pytest.fixture
def watch(company, as_, tmp_path):
    key = verifier_key(company).text
    return lambda *more: as_(company.owner)("verify", "--key", key, "--checkpoint", tmp_path / "last", *more)


def test_the_key_is_a_private_file_that_outlasts_a_restart(new_site):
    company = (site := new_site()).new_company()
    before = checkpoint(company)
    site.restart()
    assert verified(company, before).checkpoint.origin == f"wakelog/{company.id}"
    assert stat.S_IMODE((site.settings.data / "signing-key.pem").stat().st_mode) == 0o600


@pytest.mark.parametrize("backend", ["postgres"], indirect=True, scope="session")
def test_only_a_node_with_the_companys_key_signs(new_site, tmp_path):
    first = new_site(signing_key=tmp_path / "shared.pem")
    company = first.new_company()
    expected = company.owner.request("GET", "/audit/checkpoint").text
    sharing = Api(new_site(db=first.settings.db, signing_key=tmp_path / "shared.pem"), company.owner.key)
    assert sharing.request("GET", "/audit/checkpoint").text == expected
    alone = Api(new_site(db=first.settings.db), company.owner.key)
    checkpoint(alone.site.new_company())
    assert "--signing-key" in alone.refused(409, "GET", "/audit/checkpoint")
    assert alone.get("/audit/key") == company.owner.get("/audit/key")


def test_a_lost_key_is_not_replaced_until_an_owner_says_so(new_site):
    company = (site := new_site()).new_company()
    old = verifier_key(company)
    (site.settings.data / "signing-key.pem").write_text("Not a key")
    assert "Ed25519" in company.owner.refused(503, "GET", "/audit/checkpoint")
    (site.settings.data / "signing-key.pem").unlink()
    company.owner.refused(409, "GET", "/audit/bundle")
    company.member("al", "admin").refused(403, "POST", "/audit/origin", {"reason": "Mine now."})
    origin = company.owner.post("/audit/origin", {"reason": "The disk died."})["origin"]
    assert verifier_key(company) != old
    assert verified(company).checkpoint.origin == origin
    (started,) = company.owner.search("type:admin.origin_started")
    assert (started["note"], started["payload"]["new_key"]) == ("The disk died.", True)


def test_a_tree_that_disagrees_with_the_last_one_signed_is_not_signed(company, watch):
    company.service.report(*deployments(5))
    assert watch().status == 0
    roll_back(company, checkpoint(company).size - 3)
    assert "rolled back" in company.owner.refused(409, "GET", "/audit/checkpoint")
    company.service.report(*deployments(9, "other"))
    assert "rolled back" in watch().err
    assert "The trail is not being signed" in company.page("/audit").text
    company.owner.post("/audit/origin", {"reason": "Recovered to a point in time."})
    assert "(new origin)" in watch().err


def test_a_restore_that_lost_nothing_passes_under_its_new_origin(company, watch):
    assert watch().status == 0
    origin = company.write(start_new_origin, WAKELOG, "Restored from a backup.")
    ran = watch()
    assert ran.status == 0
    assert origin in ran.out
    assert "restored" in ran.out


def test_watching_a_server_catches_a_cut_off_tail_and_a_fork_that_it_signs(company, site, watch, tmp_path):
    assert "cannot rule out" in watch().out
    company.service.report(*deployments(5))
    assert watch().status == 0
    kept, size = (tmp_path / "last").read_text(), checkpoint(company).size
    assert kept.split("\n")[1] == str(size)
    roll_back(company, size - 3)
    shutil.rmtree(site.settings.data / "checkpoints")
    assert "(cut-off tail)" in watch().err
    company.service.report(*deployments(9, "other"))
    assert "(fork)" in watch().err
    assert "(fork)" in watch("--entries").err
    assert (tmp_path / "last").read_text() == kept


def test_watching_the_entries_too_catches_one_deleted_from_the_database(company, site, watch):
    company.service.report(*deployments(5))
    assert watch("--entries").status == 0
    event = company.owner.get("/events/d2")
    company.write(run_sql, "DELETE FROM events WHERE seq = ? AND company = ?", event["seq"])
    site.clock.advance(minutes=1)
    assert f"(missing entry). Entry {event['audit']} " in watch("--entries").err

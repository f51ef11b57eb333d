import pytest

from tests.support.site import Api, eventually
from wakelog.access import sessions
from wakelog.model.problems import Problem

PASSWORD = "correct horse"


def test_an_invitation_works_once_and_gives_a_key(site, company):
    invited = company.owner.post("/members", {"email": " Ada@Example.com", "name": "Ada", "role": "auditor"})
    assert invited["link"] == f"{site.url}/invitation?token={invited['invitation']}"
    nobody, acceptance = Api(site, None), {"token": invited["invitation"], "password": PASSWORD}
    assert "8" in nobody.refused(400, "POST", "/invitations/accept", acceptance | {"password": "short"})
    accepted = nobody.post("/invitations/accept", acceptance)
    me = Api(site, accepted["key"]).get("/me")
    assert (me["id"], me["permissions"]) == ("ada", ["activities", "audit", "export", "log"])
    nobody.refused(401, "POST", "/invitations/accept", acceptance)
    company.owner.refused(409, "POST", "/members", {"email": "ada@example.com"})
    company.owner.refused(409, "POST", "/members/ada/invitation")
    verbs = [event["status"] for event in company.owner.search("payload.member:ada")]
    assert verbs == ["member_joined", "member_invited"]


def test_an_invitation_expires_and_can_be_replaced(site, company):
    first = company.owner.post("/members", {"email": "ada@example.com"})["invitation"]
    second = company.owner.post("/members/ada/invitation")["invitation"]
    nobody = Api(site, None)
    nobody.refused(401, "POST", "/invitations/accept", {"token": first, "password": PASSWORD})
    site.clock.advance(days=7)
    nobody.refused(401, "POST", "/invitations/accept", {"token": second, "password": PASSWORD})


@pytest.mark.parametrize(
    "change", [{"role": "owner"}, {"role": "admin"}, {"role": "auditor"}, {"permissions": {"audit": True}}]
)
def test_only_an_owner_grants_the_high_roles_and_audit(company, change):
    admin, _ = company.member("adam", "admin"), company.member("mia")
    admin.refused(403, "PATCH", "/members/mia", change)
    if "role" in change:
        admin.refused(403, "POST", "/members", {"email": "new@example.com", **change})
    assert company.owner.patch("/members/mia", change)["permissions"]["audit"] is True


def test_nobody_hands_out_more_than_they_have(company):
    company.agent("a"), company.agent("b")
    admin = company.member("adam", "admin", permissions={"export": False}, agents=["a"])
    company.member("mia", agents=["b"])
    admin.refused(403, "PATCH", "/members/adam", {"agents": None})
    admin.refused(404, "PATCH", "/members/adam", {"agents": ["a", "b"]})
    admin.refused(403, "PATCH", "/members/adam", {"permissions": {"export": True}})
    admin.refused(403, "POST", "/keys", {"name": "k", "service": True})
    admin.refused(404, "POST", "/keys", {"name": "k", "agent": "b"})
    invited = admin.post("/members", {"email": "new@example.com"})
    assert (invited["agents"], invited["permissions"]["export"]) == (["a"], False)
    assert admin.patch("/members/mia", {"agents": ["a"]})["agents"] == ["a"]
    assert company.owner.get("/members/mia")["agents"] == ["a", "b"]
    assert {key["holder"] for key in admin.every("/keys")} == {"owner", "adam", "mia", "a"}


def test_the_last_owner_stays(company):
    admin = company.member("adam", "admin")
    admin.refused(403, "DELETE", "/members/owner")
    admin.refused(403, "PATCH", "/members/owner", {"permissions": {"log": False}})
    company.owner.post("/members", {"email": "pending@example.com", "role": "owner"})
    company.owner.refused(409, "DELETE", "/members/owner")
    company.owner.refused(409, "PATCH", "/members/owner", {"role": "admin"})
    company.owner.patch("/members/adam", {"role": "owner"})
    admin.delete("/members/owner")


def test_a_changed_permission_holds_from_the_next_request(company):
    mia = company.member("mia")
    mia.search()
    company.owner.patch("/members/mia", {"permissions": {"log": False}})
    mia.refused(403, "GET", "/events")
    mia.refused(403, "PATCH", "/members/mia", {"permissions": {"log": True}})
    assert mia.patch("/members/mia", {"name": "Mia M"})["name"] == "Mia M"
    assert "flying" in company.owner.refused(400, "PATCH", "/members/mia", {"permissions": {"flying": True}})


def test_offboarding_ends_keys_sign_ins_and_open_streams_and_keeps_history(site, company):
    mia = company.member("mia")
    mia.report({"type": "a.b", "id": "hers"})
    cookie = {"Cookie": "=".join(company.cookie(mia))}
    with mia.stream() as stream:
        company.owner.delete("/members/mia")
        company.service.report({"type": "a.b"})
        assert b"data:" not in stream.read()
    mia.refused(401, "GET", "/me")
    Api(site, None).refused(401, "GET", "/me", headers=cookie)
    assert company.owner.ids("actor:mia type:a.b") == ["hers"]


def test_a_key_is_shown_once_and_only_its_holder_or_a_manager_revokes_it(site, company):
    mia, max = company.member("mia"), company.member("max")
    made = mia.post("/keys", {"name": "laptop"})
    assert made["key"].startswith(made["prefix"])
    assert Api(site, made["key"]).get("/me")["id"] == "mia"
    assert made["key"] not in str(company.owner.every("/keys")) + str(company.owner.search())
    assert {key["holder"] for key in max.every("/keys")} == {"max"}
    max.refused(404, "DELETE", f"/keys/{made['id']}")
    max.refused(403, "POST", "/keys", {"name": "k", "service": True})
    company.agent().refused(403, "POST", "/keys", {"name": "k"})
    company.owner.delete(f"/keys/{made['id']}")
    Api(site, made["key"]).refused(401, "GET", "/me")


def test_a_new_role_drops_extra_permissions_and_keeps_those_that_were_switched_off(company):
    company.member("mia", permissions={"manage": True, "export": False})
    held = company.owner.patch("/members/mia", {"role": "auditor"})["permissions"]
    assert {name for name in held if held[name]} == {"log", "activities", "audit"}


def test_the_keys_page_names_holders_and_creators(company):
    company.agent("designer", name="Brand designer")
    company.member("mia").patch("/members/mia", {"name": "Mia Moreno"})
    page = company.page("/team/keys").text
    rows = page[page.index("<tbody") : page.index("</tbody>")]
    assert "Brand designer" in rows
    assert "Mia Moreno" in rows


@pytest.mark.parametrize("since", ["promoted", "granted audit", "inviter removed"])
def test_a_link_opens_no_more_than_its_maker_could_grant(site, company, since):
    admin = company.member("ada", "admin")
    invited = admin.post("/members", {"email": "new@example.com"})
    if since == "inviter removed":
        company.owner.delete(f"/members/{admin.id}")
    else:
        change = {"role": "owner"} if since == "promoted" else {"permissions": {"audit": True}}
        company.owner.patch("/members/new", change)
    nobody, acceptance = Api(site, None), {"token": invited["invitation"], "password": PASSWORD}
    assert "new one" in nobody.refused(401, "POST", "/invitations/accept", acceptance)
    token = company.owner.post("/members/new/invitation")["invitation"]
    assert nobody.post("/invitations/accept", acceptance | {"token": token})["id"] == "new"


def test_signing_in_to_one_company_buys_no_guesses_at_anothers_password(site):
    email = f"{site.new_company().id}@example.com"
    for password in PASSWORD, "another secret":
        token = site.new_company().owner.post("/members", {"email": email})["invitation"]
        Api(site, None).post("/invitations/accept", {"token": token, "password": password})
    with pytest.raises(Problem) as refusal:
        for _ in range(sessions.TRIES_FOR_AN_EMAIL + 1):
            site.run(sessions.sign_in(site.store, email, PASSWORD, email))
    assert refusal.value.status == 429


def test_the_last_use_of_every_key_is_noted(company):
    agents = [company.agent(f"agent-{number}") for number in range(3)]
    assert not any(key["last_used"] for key in company.owner.every("/keys") if key["kind"] == "agent")
    for agent in agents:
        agent.get("/me")
    eventually(lambda: sum(bool(key["last_used"]) for key in company.owner.every("/keys")) == 4)

import re
import subprocess
import sys
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.support.retention import aged

TOKEN = "a-token-for-the-operator"
MANUAL = (Path(__file__).parents[2] / "docs" / "operations.md").read_text()


def scrape(site, key):
    return site.http.get(f"{site.url}/metrics", headers={"Authorization": f"Bearer {key}"} if key else {})


def samples(site, key):
    """Each value by its name and its labels' values."""
    response = scrape(site, key)
    assert response.status_code == 200, response.text
    families = text_string_to_metric_families(response.text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


def test_metrics_need_the_token_or_a_manager_of_the_whole_company(company):
    site, limited = company.site, company.member("lee", "admin", agents=[])
    assert [scrape(site, key).status_code for key in (None, TOKEN)] == [401, 401]
    refused = company.agent(), company.service, company.member(), limited
    assert {scrape(site, api.key).status_code for api in refused} == {403}
    assert scrape(site, company.owner.key).headers["content-type"].startswith("text/plain; version=0.0.4")


def test_nothing_that_another_company_does_shows_to_a_companys_key(new_site):
    site = new_site(metrics_token=TOKEN)
    ours = site.new_company("Ours")
    assert ("wakelog_write_backlog",) in samples(site, ours.owner.key)
    theirs = site.new_company("Theirs")
    before = samples(site, ours.owner.key)
    theirs.service.report(aged(100), aged(1))
    theirs.owner.post("/retention/run")

    assert samples(site, ours.owner.key) == before
    assert {name[1:] for name in before} == {("ours",)}
    assert samples(site, TOKEN)["wakelog_archive_events", "theirs"] == 1


def test_failing_retention_shows_until_it_is_mended(new_site, tmp_path):
    (obstacle := tmp_path / "archive").touch()
    company = new_site(archive=str(obstacle)).new_company("Acme")
    company.service.report(aged(100))
    company.owner.refused(503, "POST", "/retention/run")
    assert samples(company.site, company.owner.key)["wakelog_retention_failing", "acme"] == 1

    obstacle.unlink()
    company.owner.post("/retention/run")
    found = samples(company.site, company.owner.key)
    assert found["wakelog_retention_failing", "acme"] == 0
    assert (
        0
        <= company.site.clock().timestamp()
        - found["wakelog_retention_last_success_timestamp_seconds", "acme"]
        < 60
    )


def test_a_node_counts_requests_by_route_and_reports_its_resources(new_node):
    node = new_node("--metrics-token", TOKEN)
    owner = node.init()
    node.start()
    before = samples(node, TOKEN)["wakelog_events_total", "acme"]
    for number in range(3):
        owner.report({"type": "a.b", "id": f"private-{number}"})
    owner.refused(400, "POST", "/events", {})
    owner.get("/events/private-1")
    owner.refused(404, "GET", "/private-path")
    owner.refused(405, "PUT", "/events")

    found = samples(node, TOKEN)
    assert "private" not in str(found)
    assert found["wakelog_events_total", "acme"] == before + 3
    assert [found["wakelog_requests_total", "POST /api/v1/events", status] for status in ("200", "400")] == [
        3,
        1,
    ]
    assert found["wakelog_requests_total", "GET /api/v1/events/{id}", "200"] == 1
    assert found["wakelog_request_seconds_count", "POST /api/v1/events"] == 4
    assert found["wakelog_disk_free_bytes",] > 0
    assert (found.get(("wakelog_wal_bytes",), 0) > 0) == (node.db is None)
    if sys.platform == "linux":
        assert (
            min(found["process_resident_memory_bytes",], found["wakelog_workers_resident_memory_bytes",])
            > 10e6
        )
    names = re.findall(r"^# TYPE (wakelog_\w+)", scrape(node, TOKEN).text, re.M)
    assert [name for name in names if f"`{name}" not in MANUAL] == []


def test_the_server_starts_without_prometheus():
    code = "import sys, wakelog.web.front, wakelog.web.endpoints.metrics; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "prometheus_client" not in loaded.split()

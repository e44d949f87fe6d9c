import threading

import httpx
import pytest

from famulus_pipeline.gold.verdicts import read_verdicts
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.review.review_session import ReviewSession
from famulus_pipeline.review.server import ReviewServer
from famulus_pipeline_tests.small_project import evidence_of


@pytest.fixture
def server(project):
    with ReviewServer(project, ReviewSession(evidence_of(project)), 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def page(server):
    """A client that calls as the page does."""
    origin, token = server.url.split("/#")
    headers = {"Origin": origin, "X-Token": token}
    with httpx.Client(base_url=origin, headers=headers, trust_env=False, verify=False) as client:
        yield client


def judgement(page):
    pair = page.post("/show", json={}).json()["pair"]
    return {"list": "queue", "label": None} | {n: pair[n] for n in ("probe_id", "sentence_id")}


def test_only_its_own_page_can_read_pairs_or_give_verdicts(project, server, page):
    body, port = judgement(page), server.server_address[1]
    rebound = f"other.example:{port}"
    for headers in [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Host": rebound, "Origin": f"http://{rebound}"},
        {"X-Token": ""},
        {"X-Token": "falsch-ä".encode()},
    ]:
        for path in ("/judge", "/show", "/undo", "/finish"):
            assert page.post(path, json=body, headers=headers).status_code == 403
    assert page.get("/", headers={"Host": rebound}).status_code == 403
    assert "access-control-allow-origin" not in page.options("/judge").headers
    assert read_verdicts(project) == []
    assert page.post("/judge", json=body).status_code == 200
    assert len(read_verdicts(project)) == 1


def test_it_serves_its_page_on_loopback_and_no_other_file(project, server, page):
    assert server.server_address[0] == "127.0.0.1"
    served = page.get("/")
    policy = served.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy and server.token not in served.text
    assert {page.get(path).status_code for path in ("/famulus.toml", "/show")} == {404}
    assert (project.state / "review-token").stat().st_mode & 0o077 == 0


def test_a_bad_call_is_refused_with_its_cause(project, page):
    good = judgement(page)
    for change, cause in [
        ({"label": "yes"}, "'yes' is not one of"),
        ({"probe_id": "gone"}, "has left the benchmark"),
        ({"list": "other"}, "no board other"),
        ({"note": 3}, "note: "),
    ]:
        refused = page.post("/judge", json=good | change)
        assert refused.status_code == 400 and cause in refused.json()["error"]
    assert read_verdicts(project) == []


def test_a_port_in_use_is_named_with_the_remedy(project, server):
    with pytest.raises(InputError, match="Choose another with --port"):
        ReviewServer(project, server.desk, server.server_address[1])

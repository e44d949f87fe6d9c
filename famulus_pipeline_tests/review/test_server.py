import httpx
import pytest

from famulus_pipeline.gold.verdicts import read_verdicts
from famulus_pipeline.project.errors import InputError
from famulus_pipeline.review.server import ReviewServer
from famulus_pipeline.review.session import ReviewSession
from famulus_pipeline_tests.small_project import evidence_of, judgement, serving


@pytest.fixture
def server(project):
    with serving(project) as server:
        yield server


@pytest.fixture
def page(server):
    """A client that calls as the page does."""
    origin, token = server.url.split("/#")
    headers = {"Origin": origin, "X-Token": token}
    with httpx.Client(base_url=origin, headers=headers, trust_env=False, verify=False) as client:
        yield client


@pytest.fixture
def body(page):
    return judgement(page.post("/show").json(), None).model_dump()


def test_only_its_own_page_can_read_pairs_or_give_verdicts(project, page, body):
    port = page.base_url.port
    rebound = f"other.example:{port}"
    for headers in [
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Host": rebound, "Origin": f"http://{rebound}"},
        {"X-Token": ""},
        {"X-Token": "falsch-ä".encode()},
    ]:
        for path in ("/judge", "/show", "/note", "/undo", "/source", "/scan", "/finish"):
            status = page.post(path, json=body, headers=headers).status_code
            assert status == (400 if "Host" in headers else 403)
    assert page.get("/", headers={"Host": rebound}).status_code == 400
    assert "access-control-allow-origin" not in page.options("/judge").headers
    assert read_verdicts(project) == []
    assert page.post("/judge", json=body).status_code == 200
    assert len(read_verdicts(project)) == 1


def test_it_serves_its_page_on_loopback_and_no_other_file(project, server, page):
    assert server.socket.getsockname()[0] == "127.0.0.1"
    served = page.get("/")
    policy = served.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy and page.headers["X-Token"] not in served.text
    assert [page.get(path).status_code for path in ("/famulus.toml", "/show")] == [404, 405]
    assert (project.state / "review-token").stat().st_mode & 0o077 == 0


def test_a_bad_call_is_refused_with_its_cause(project, page, body):
    for change, cause in [
        ({"label": "yes"}, "'yes' is not one of"),
        ({"key": "gone"}, "has left the list"),
        ({"list": "other"}, "no board other"),
        ({"note": 3}, "note: "),
    ]:
        refused = page.post("/judge", json=body | change)
        assert refused.status_code == 400 and cause in refused.json()["error"]
    assert page.post("/judge", json=body | {"note": "x" * 200_000}).status_code == 413
    assert read_verdicts(project) == []


def test_a_port_in_use_is_named_with_the_remedy(project, page):
    with pytest.raises(InputError, match="Choose another with --port"):
        ReviewServer(ReviewSession(evidence_of(project)), page.base_url.port)

"""The commands that take a project to several machines and back."""

import pytest

from famulus_pipeline_tests.cluster.institute import Institute


@pytest.fixture
def institute(home, postgres, redis, model, monkeypatch):
    institute = Institute(home, postgres, redis, model)
    (home / ".env").write_text("".join(f"{k}={v}\n" for k, v in institute.env.items()))
    return institute


@pytest.mark.cluster
def test_there_and_back_pays_for_nothing_twice(institute, famulus, home, postgres, redis, model):
    def bench(groups):
        words = "bench", "--classifier", "llm:m", "--collections", "kepler", "--sample", groups
        done = famulus(*words)
        assert done.returncode == 0, done.stderr
        return done.stderr

    bench(1)
    with (home / "dagster.yaml").open("a") as file:
        file.write("# Mine.\n")
    before = {name: (home / name).read_text() for name in ("dagster.yaml", "famulus.toml")}
    setup = "cluster", "setup", "--postgres", postgres.url, "--redis", redis.url
    assert famulus(*setup).returncode == 0
    assert famulus("cluster", "setup", "--own-machines", "gpu1", "gpu2").returncode == 0
    assert institute.project.settings.cluster.own_machines == ("desk", "gpu1", "gpu2")
    assert famulus("cluster", "status").stdout == "Workers: none\nWaiting runs: 0\n"
    assert not (home / "runs/answers.sqlite").exists()
    assert "No worker is running" in bench(2)

    assert famulus("cluster", "leave").returncode == 0
    assert (home / "dagster.yaml").read_text() == before["dagster.yaml"]
    assert "cluster" not in (home / "famulus.toml").read_text()
    postgres.stop()
    try:
        bench(3)
    finally:
        postgres.start()
    assert len({call.user for call in model.calls}) == len(model.calls) > 3


@pytest.mark.cluster
@pytest.mark.parametrize("variable", ["FAMULUS_POSTGRES_PASSWORD", "FAMULUS_REDIS_PASSWORD"])
def test_a_wrong_password_changes_nothing(
    institute, famulus, home, postgres, redis, monkeypatch, variable
):
    before = (home / "famulus.toml").read_text()
    monkeypatch.setenv(variable, "mistyped")
    done = famulus("cluster", "setup", "--postgres", postgres.url, "--redis", redis.url)
    assert done.returncode == 1 and variable in done.stderr and "mistyped" not in done.stderr
    assert (home / "famulus.toml").read_text() == before


@pytest.mark.parametrize("command", ["worker", "status"])
def test_without_the_table_the_commands_name_the_remedy(famulus, command):
    done = famulus("cluster", command)
    assert done.returncode == 2 and "famulus-logic cluster setup" in done.stderr

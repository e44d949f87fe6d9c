"""Against a real Ollama. Its tiny model tests the protocol, not judgement."""

import json
import os
import shutil
import socket
import subprocess
import time

import pytest

from famulus_pipeline.llm.session import Session
from famulus_pipeline_tests.llm.archive import statements, write_gold, write_page
from famulus_pipeline_tests.llm.questions import question

pytestmark = pytest.mark.ollama

WEIGHTS = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = [
    "config.json",
    "generation_config.json",
    "model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
]
TEMPLATE = (
    "{{range .Messages}}<|im_start|>{{.Role}}\n{{.Content}}<|im_end|>\n{{end}}"
    "<|im_start|>assistant\n"
)


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """The base URL of a server of our own, which has the model ``smol``."""
    from huggingface_hub import hf_hub_download

    folder = tmp_path_factory.mktemp("ollama")
    (folder / "smol").mkdir()
    for name in FILES:
        shutil.copy(hf_hub_download(WEIGHTS, name), folder / "smol" / name)
    (folder / "Modelfile").write_text(
        f'FROM ./smol\nTEMPLATE """{TEMPLATE}"""\n'
        "PARAMETER stop <|im_end|>\nPARAMETER num_thread 1\n"
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "OLLAMA_HOST": host}
    env |= {"OLLAMA_NO_CLOUD": "1", "OLLAMA_CONTEXT_LENGTH": "4096"}
    quiet = {"env": env, "cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["ollama", "serve"], **quiet) as process:
        try:
            while subprocess.run(["ollama", "list"], **quiet).returncode:
                assert process.poll() is None, "ollama serve has ended"
                time.sleep(0.2)
            subprocess.run(["ollama", "create", "smol"], check=True, **quiet)
            yield f"http://{host}/v1"
        finally:
            process.terminate()
    shutil.rmtree(folder)


@pytest.fixture
def project(ollama, make_project, monkeypatch):
    monkeypatch.setenv("FAMULUS_LOGIC_LLM_BASE", ollama)
    return make_project("[llm.parameters.smol]\nmax_tokens = 100\n", FAMULUS_LOGIC_LLM_BASE=ollama)


def last_run(home):
    records = [json.loads(path.read_text()) for path in (home / "runs").glob("*.json")]
    return max((each for each in records if "run_id" in each), key=lambda each: each["created_at"])


def test_probe_asks_a_real_model_and_never_twice(project, famulus, home):
    write_page(home / "pages/notes/book/page_0001.xml", statements(1))
    assert famulus("harvest", "--root", "pages").returncode == 0
    written = famulus("probe", "--model", "smol", "--limit", 1)
    assert written.returncode == 0, written.stderr
    with Session(project) as session:
        assert session.cache.count("probes") == 1
    assert famulus("probe", "--model", "smol", "--limit", 1, "--max-requests", 0).returncode == 0


@pytest.mark.parametrize(("mode", "decide"), [("pair", "cells"), ("list", "label")])
def test_both_modes_get_replies_that_fit_the_schema(project, famulus, home, mode, decide):
    write_gold(home / "gold.jsonl", statements(2))
    assert famulus("import", "gold.jsonl", "--collection", "gold", "--distractors").returncode == 0
    done = famulus("bench", "--classifier", "llm:smol", "--mode", mode, "--decide", decide)
    assert done.returncode == 0, done.stderr
    usage = last_run(home)["usage"]
    assert usage["errors"] == {} and usage["models"] == ["smol"]
    assert usage["tokens_in"] > 1000 * usage["requests"]


def test_an_over_long_prompt_yields_no_label(project, famulus, home):
    write_gold(home / "gold.jsonl", [" ".join(statements(300))])
    assert famulus("import", "gold.jsonl", "--collection", "gold").returncode == 0
    done = famulus("bench", "--classifier", "llm:smol")
    assert done.returncode == 1 and "OLLAMA_CONTEXT_LENGTH" in done.stderr
    with Session(project) as session:
        assert session.cache.count("benchmark") == 0


def test_an_unknown_model_is_named_with_the_remedy(project):
    with Session(project) as session:
        assert "ollama pull absent" in session.ask("absent", [question()])[0].reason


def test_private_text_reaches_a_local_model_under_any_spelling_and_no_other(project):
    secret = [question(private=True, max_tokens=20)]
    with Session(project) as session:
        (answer,) = session.ask("registry.ollama.ai/library/SMOL", secret)
        assert answer.outcome != "error" and not answer.model.endswith(":local")
        assert "no private text" in session.ask("library/absent", secret)[0].reason

"""``bench --classifier llm:...`` beside lm-eval, Inspect and a bare client, on a loopback mock.

    python -m benchmarks.llm_speed [--peer PYTHON] [--sizes 2000 10000] [--skip inspect]

Whole processes are timed, and all send the same messages. Without ``--peer``, uv installs the
peers into a temporary environment. Inspect takes several minutes on 10,000 pairs.
"""

import argparse
import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import httpx

from benchmarks.measuring import compiled, install, print_header, print_row, run
from famulus_pipeline.classifiers.llm import system_prompt
from famulus_pipeline.cli.main import main as famulus
from famulus_pipeline.llm.prompts import as_data
from famulus_pipeline_tests.llm.archive import statements, write_gold

PEERS = ["lm-eval[api]==0.4.13", "inspect-ai==0.3.299", "openai"]
CONNECTIONS = 64
ROUNDS = 25
SYSTEM = system_prompt("pair", "cells")
OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "NO_PROXY": "127.0.0.1"}

LM_EVAL_TASK = """
task: pairs
dataset_path: json
dataset_kwargs: {data_files: {test: items.jsonl}}
test_split: test
output_type: generate_until
doc_to_text: input
doc_to_target: target
generation_kwargs: {until: [], do_sample: false}
metric_list: [{metric: exact_match, aggregation: mean, higher_is_better: true}]
"""

INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import json_dataset
from inspect_ai.scorer import includes
from inspect_ai.solver import generate

@task
def pairs():
    return Task(json_dataset("items.jsonl"), solver=generate(cache=True), scorer=includes())
"""


@contextlib.contextmanager
def mock(latency):
    """The base URL of a mock server in a process of its own."""
    command = [sys.executable, "-m", "famulus_pipeline_tests.mock_llm", str(latency)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        yield process.stdout.readline().strip()


def traffic(url):
    """The calls that the mock has had since the last look, and the seconds that they spanned."""
    return httpx.get(url.removesuffix("/v1") + "/stats", trust_env=False).json()


def prepare(folder, size, collections=1):
    """A project with this many pairs, and the same pairs as a task for each peer."""
    folder.mkdir()
    rows, sentences = [], statements(size)
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()) as messages,
    ):
        for number in range(collections):
            rows += write_gold(folder / "gold.jsonl", sentences[number::collections])
            code = famulus(["import", "gold.jsonl", "--collection", f"part{number}"])
            assert code == 0, messages.getvalue()
    items = [
        {"input": as_data({"S": r["sentence"], "P": r["probe"]}), "target": "yes"} for r in rows
    ]
    (folder / "items.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
    (folder / "pairs.yaml").write_text(LM_EVAL_TASK)
    (folder / "pairs.py").write_text(INSPECT_TASK)
    return folder


def bench(connections):
    program = Path(sys.executable).with_name("famulus-logic")
    return [program, "bench", "--classifier", "llm:m", "--workers", str(connections)]


def peer_command(name, programs, url):
    if name == "inspect":
        options = f"--model openai-api/mock/m --max-connections {CONNECTIONS} --display none"
        return [
            programs / "inspect",
            "eval",
            "pairs.py",
            *options.split(),
            "--system-message",
            SYSTEM,
        ]
    options = (
        "--model local-chat-completions --tasks pairs.yaml --apply_chat_template --use_cache cache"
        f" --model_args model=m,base_url={url}/chat/completions,num_concurrent={CONNECTIONS}"
    )
    return [programs / "lm_eval", "run", *options.split(), "--system_instruction", SYSTEM]


def send_all(command, folder, url, expected):
    """Wall and CPU seconds of a command, and the rate at which it sent."""
    env = OFFLINE | {"FAMULUS_LOGIC_LLM_BASE": url, "FAMULUS_HOME": str(folder)}
    env |= {"MOCK_BASE_URL": url, "MOCK_API_KEY": "mock", "OPENAI_API_KEY": "mock"}
    env |= {name: str(folder / name) for name in ("HF_HOME", "INSPECT_CACHE_DIR", "XDG_DATA_HOME")}
    wall, cpu, _, _ = run(command, folder, env | compiled(folder.parent))
    seen = traffic(url)
    if seen["calls"] != expected:
        sys.exit(f"{command[0]} sent {seen['calls']} of {expected}.")
    return wall, cpu, expected and expected / seen["seconds"]


def cold_and_cached(command, folder, url, size):
    cold = send_all(command, folder, url, size)
    # Without its run, ours must rebuild all from the cache, as the peers do.
    shutil.rmtree(folder / "runs/manifests/runs", ignore_errors=True)
    return {"cold": cold, "cached": send_all(command, folder, url, 0)}


def bare_rate(url, connections):
    """Threads with a client each, which send one fixed request and keep nothing."""
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": "S and P"}]
    body = json.dumps({"model": "m", "messages": messages}).encode()
    certificates = httpx.create_ssl_context()

    def send():
        with httpx.Client(verify=certificates, trust_env=False, timeout=60) as client:
            for _ in range(ROUNDS):
                client.post(f"{url}/chat/completions", content=body).raise_for_status()

    threads = [threading.Thread(target=send) for _ in range(connections)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    seen = traffic(url)
    return seen["calls"] / seen["seconds"]


def against_peers(root, programs, sizes, peers):
    print_header("pairs", "cache", "peer", "its time", "ours", "ratio", "CPU times", "target")
    with mock(0) as url:
        warm_up = prepare(root / "warm-up", 10)
        for command in [bench(CONNECTIONS), *(peer_command(name, programs, url) for name in peers)]:
            send_all(command, warm_up, url, 10)
        for size in sizes:
            folder = prepare(root / f"pairs-{size}", size)
            ours = cold_and_cached(bench(CONNECTIONS), folder, url, size)
            for name, target in peers.items():
                if name == "inspect" and size != max(sizes):
                    continue
                theirs = cold_and_cached(peer_command(name, programs, url), folder, url, size)
                for cache, (wall, cpu, _) in theirs.items():
                    own_wall, own_cpu, _ = ours[cache]
                    print_row(
                        *(f"{size:,}", cache, name, f"{wall:.1f} s", f"{own_wall:.1f} s"),
                        *(
                            f"{wall / own_wall:.1f}x",
                            f"{cpu:.1f} s / {own_cpu:.1f} s",
                            f"{target}x",
                        ),
                    )


def against_a_bare_client(root):
    print_header("connections at 200 ms", "collections", "bare client", "ours", "share", "target")
    with mock(0.2) as url:
        for connections in (64, 256):
            bare, size = bare_rate(url, connections), connections * ROUNDS
            for collections in (1, 20):
                folder = prepare(root / f"rate-{connections}-{collections}", size, collections)
                _, _, rate = send_all(bench(connections), folder, url, size)
                rates = f"{bare:.0f}/s", f"{rate:.0f}/s"
                print_row(connections, collections, *rates, f"{rate / bare:.0%}", "90%")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help=f"a Python that has {', '.join(PEERS)}")
    parser.add_argument("--sizes", type=int, nargs="+", default=[2000, 10_000])
    parser.add_argument("--skip", nargs="+", choices=["lm-eval", "inspect", "bare"], default=[])
    options = parser.parse_args()
    os.environ.pop("FAMULUS_HOME", None)
    peers = {k: v for k, v in {"lm-eval": 2, "inspect": 5}.items() if k not in options.skip}
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        if peers:
            python = options.peer.absolute() if options.peer else install(root / "peers", *PEERS)
            against_peers(root, python.parent, options.sizes, peers)
        if "bare" not in options.skip:
            against_a_bare_client(root)


if __name__ == "__main__":
    main()

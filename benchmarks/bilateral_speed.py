"""Bilateral evaluation beside the PyPI package bilateral-truth, on one mock server at 200 ms.

    python -m benchmarks.bilateral_speed [--peer PYTHON] [--peer-batch 500]

Without ``--peer``, uv installs the package into a temporary environment. The peer sends one
request after another, so by default it gets 50 assertions and its time is scaled to 500.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from famulus_pipeline_tests.mock_llm import MockLlm

PEER = "bilateral-truth[openai]==0.2.1"
BATCH = 500

# Both run this with their default settings. Imports and a first call are not timed.
DRIVER = """
import importlib, json, statistics, sys, time
api, size = importlib.import_module(sys.argv[1]), int(sys.argv[2])
method = api.create_llm_evaluator("openai", model="gpt-4").evaluate_bilateral
ours = hasattr(api, "evaluate_batch")

def timed(work, name, size=1):
    assertions = [api.Assertion(f"{name} number {n}") for n in range(size)]
    began = time.perf_counter()
    values = work(assertions)
    assert [str(value) for value in values] == ["<t,f>"] * size, values
    return time.perf_counter() - began

def singly(assertions):
    return [api.zeta_c(each, method) for each in assertions]

def sampled(assertions):
    # The peer's zeta_c takes one sample whatever it is told; its method takes five.
    return [api.zeta_c(a, method, samples=5) if ours else method(a, samples=5) for a in assertions]

def batch(assertions):
    return [r.value for r in api.evaluate_batch(assertions, method)] if ours else singly(assertions)

timed(singly, "warm-up")
print(json.dumps({
    "one": statistics.median(timed(singly, f"one {n}") for n in range(9)),
    "five": statistics.median(timed(sampled, f"five {n}") for n in range(5)),
    "batch": timed(batch, "batch", size) / size,
}))
"""


def reply(call):
    return "CANNOT REFUTE" if "CANNOT REFUTE" in call.system + call.user else "VERIFIED"


def install_peer(folder):
    python = folder / "peer/bin/python"
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder / "peer"], check=True)
    subprocess.run(["uv", "pip", "install", "-q", "--python", python, PEER], check=True)
    return python


def run(command, folder, server):
    env = os.environ | server.env | {"FAMULUS_HOME": str(folder), "NO_PROXY": "127.0.0.1"}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def drive(python, module, size, folder, server):
    printed = run([python, "-c", DRIVER, module, str(size)], folder, server)
    return json.loads(printed.splitlines()[-1])


def command_seconds(words, folder, server):
    began = time.perf_counter()
    run([Path(sys.executable).with_name("bilateral-truth"), "-m", "mock", words], folder, server)
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help=f"a Python that has {PEER}")
    parser.add_argument("--peer-batch", type=int, default=50)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, MockLlm(reply, latency=0.2) as server:
        folder = Path(name)
        python = options.peer.absolute() if options.peer else install_peer(folder)
        peer = drive(python, "bilateral_truth", options.peer_batch, folder, server)
        ours = drive(sys.executable, "famulus_pipeline.bilateral", BATCH, folder, server)
        before = len(server.calls)
        drive(sys.executable, "famulus_pipeline.bilateral", BATCH, folder, server)
        repeated = len(server.calls) - before
        command = statistics.median(command_seconds(f"claim {n}", folder, server) for n in range(7))

    scaled = "" if options.peer_batch == BATCH else f" (peer scaled from {options.peer_batch})"
    print("| case | bilateral-truth 0.2.1 | ours | ratio | target |\n|---|---|---|---|---|")
    for case, key, factor, target in [
        ("one assertion", "one", 1, 1.8),
        ("five samples", "five", 1, 8),
        (f"{BATCH} assertions{scaled}", "batch", BATCH, 50),
    ]:
        theirs, own = peer[key] * factor, ours[key] * factor
        print(f"| {case} | {theirs:.3f} s | {own:.3f} s | {theirs / own:.2f}x | {target}x |")
    print(f"| all of these again, in a new process | | {repeated} requests | | 0 |")
    print(f"| `bilateral-truth -m mock` | | {command:.2f} s | | under 0.5 s |")


if __name__ == "__main__":
    main()

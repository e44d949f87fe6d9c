"""Bilateral evaluation beside the PyPI package bilateral-truth, on one mock server at 200 ms.

    python -m benchmarks.bilateral_speed [--peer PYTHON] [--peer-batch 500]

Without ``--peer``, uv installs the package into a temporary environment. The peer sends one
request after another, so by default it gets 50 assertions and its time is scaled to 500.
"""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import install, print_header, print_row, run
from famulus_pipeline_tests.mock_llm import MockLlm

PEER = "bilateral-truth[openai]==0.2.1"
BATCH = 500

# Both run this with their default settings. Imports and a first call are not timed.
DRIVER = """
import importlib, json, statistics, sys, time
api, size = importlib.import_module(sys.argv[1]), int(sys.argv[2])
method = api.create_llm_evaluator("openai", model="gpt-6-luna").evaluate_bilateral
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


def on_mock(command, folder, server):
    env = server.env | {"FAMULUS_HOME": str(folder), "NO_PROXY": "127.0.0.1"}
    return run(command, folder, env)


def drive(python, module, size, folder, server):
    printed = on_mock([python, "-c", DRIVER, module, size], folder, server).said
    return json.loads(printed.splitlines()[-1])


def command_seconds(words, folder, server):
    program = Path(sys.executable).with_name("bilateral-truth")
    return on_mock([program, "-m", "mock", words], folder, server).seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help=f"a Python that has {PEER}")
    parser.add_argument("--peer-batch", type=int, default=50)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, MockLlm(reply, latency=0.2) as server:
        folder = Path(name)
        python = options.peer.absolute() if options.peer else install(folder / "peer", PEER)
        peer = drive(python, "bilateral_truth", options.peer_batch, folder, server)
        ours = drive(sys.executable, "famulus_pipeline.bilateral", BATCH, folder, server)
        before = len(server.calls)
        drive(sys.executable, "famulus_pipeline.bilateral", BATCH, folder, server)
        repeated = len(server.calls) - before
        command = statistics.median(command_seconds(f"claim {n}", folder, server) for n in range(7))

    scaled = "" if options.peer_batch == BATCH else f" (peer scaled from {options.peer_batch})"
    print_header("case", "bilateral-truth 0.2.1", "ours", "ratio", "target")
    for case, key, factor, target in [
        ("one assertion", "one", 1, 1.8),
        ("five samples", "five", 1, 8),
        (f"{BATCH} assertions{scaled}", "batch", BATCH, 50),
    ]:
        theirs, own = peer[key] * factor, ours[key] * factor
        print_row(case, f"{theirs:.3f} s", f"{own:.3f} s", f"{theirs / own:.2f}x", f"{target}x")
    print_row("all of these again, in a new process", "", f"{repeated} requests", "", 0)
    print_row("`bilateral-truth -m mock`", "", f"{command:.2f} s", "", "under 0.5 s")


if __name__ == "__main__":
    main()

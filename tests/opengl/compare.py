"""Compares Mesa's Direct3D 12 driver, running on douze, with llvmpipe. scripts/test-opengl runs it.

Whatever passes on llvmpipe must pass on douze, or be skipped for an extension that the Direct3D 12
driver lacks, or have its cause in known-failures.txt.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

REFERENCE, DOUZE = "llvmpipe", "d3d12"
LEAST_VERSION = (4, 2)
# Starting a driver takes longer than most tests, so one process runs this many.
BATCH = 100
SECONDS_FOR_A_PROCESS = 600


def run(driver, *command):
    """A program's exit status and all that it printed. The status of one that hangs is None."""
    variables = {"GALLIUM_DRIVER": driver, "LIBGL_ALWAYS_SOFTWARE": "1"}
    # A cached shader would hide a change in what douze reports.
    variables["MESA_SHADER_CACHE_DISABLE"] = "true"
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    try:
        done = subprocess.run(command, env=os.environ | variables, timeout=SECONDS_FOR_A_PROCESS, **output)
        return done.returncode, done.stdout.decode(errors="replace")
    except subprocess.TimeoutExpired as hung:
        return None, (hung.stdout or b"").decode(errors="replace")


def validated_scenes(output):
    scenes = re.findall(r"^(\[\w+\] \S+):(?:(?!^\[\w+\] ).)*?Validation: (\w+)", output, re.M | re.S)
    return {scene for scene, verdict in scenes if verdict == "Success"}


def compare_glmark2(logs):
    """Returns what is wrong."""
    outputs = [run(driver, "glmark2", "--validate", "--off-screen")[1] for driver in (REFERENCE, DOUZE)]
    (logs / "glmark2.log").write_text(outputs[1])
    found = re.search(r"GL_RENDERER: +(D3D12.*)\n.*GL_VERSION: +((\d+)\.(\d+).*)", outputs[1])
    if not found:
        sys.exit(f"error: Mesa's Direct3D 12 driver did not start:\n{outputs[1]}")
    expected, passed = map(validated_scenes, outputs)
    if not expected:
        sys.exit(f"error: llvmpipe validates no scene:\n{outputs[0]}")
    print(f"OpenGL {found[2]} on {found[1]}")
    print(f"glmark2: {len(expected & passed)} pass of the {len(expected)} scenes that llvmpipe validates")
    wrong = [f"glmark2 {scene}" for scene in sorted(expected - passed)]
    if (int(found[3]), int(found[4])) < LEAST_VERSION:
        wrong.append("the version is below OpenGL %d.%d" % LEAST_VERSION)
    return wrong


class Piglit:
    """The installed shader tests. Each is named by its path from piglit's folder."""

    def __init__(self, logs):
        runner = next(Path("/usr/lib").glob("*/piglit/bin/shader_runner"))
        self.runner, self.folder, self.logs = runner, runner.parents[1], logs

    def shuffled(self, seed, pattern):
        """A larger sample starts with the smaller one of the same seed."""
        names = sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*.shader_test"))
        random.Random(seed).shuffle(names)
        return [name for name in names if re.search(pattern, name)]

    def passed_by_reference(self, names):
        """llvmpipe's results are kept beside the logs, until Mesa or piglit changes."""
        versions = subprocess.check_output(["dpkg-query", "--show", "libgl1-mesa-dri", "piglit"], text=True)
        cache = self.logs.with_name("llvmpipe.json")
        results = json.loads(cache.read_text()).get(versions, {}) if cache.exists() else {}
        if new := [name for name in names if name not in results]:
            results |= self.run(REFERENCE, new)
            cache.write_text(json.dumps({versions: results}))
        return [name for name in names if results[name] == "pass"]

    def run(self, driver, names):
        """Each test's result. A test that does not pass among others is judged alone."""
        results = {}
        while left := [name for name in names if name not in results]:
            _, output = self.start(driver, left, "-report-subtests")
            verdicts = re.findall(r'PIGLIT: \{"subtest": \{".*" : "(\w+)"', output)
            # The test after the last verdict is the one that ended the process.
            for name, verdict in zip(left, [*verdicts, "crash"]):
                is_settled = verdict == "pass" or (verdict == "skip" and driver == REFERENCE)
                results[name] = verdict if is_settled else self.run_alone(driver, name)
        return results

    def run_alone(self, driver, name):
        status, output = self.start(driver, [name])
        verdict = re.search(r'PIGLIT: \{"result": "(\w+)"', output)
        result = "hang" if status is None else verdict[1] if verdict and status >= 0 else "crash"
        if driver == DOUZE and result != "skip":
            (self.logs / f"{name.replace('/', '.')}.log").write_text(output)
        return result

    def start(self, driver, names, *flags):
        return run(driver, self.runner, *(self.folder / name for name in names), "-auto", "-fbo", *flags)


def known_failures():
    lines = Path(__file__).with_name("known-failures.txt").read_text().splitlines()
    return [re.compile(line) for line in lines if line and not line.startswith("#")]


def compare_piglit(logs, count, seed, pattern):
    """Runs tests until `count` have passed on llvmpipe. Returns what is wrong."""
    piglit, known = Piglit(logs), known_failures()
    names, totals, wrong = piglit.shuffled(seed, pattern), Counter(), []
    while names and (size := min(BATCH, count - sum(totals.values()))):
        batch, names = sorted(names[:size]), names[size:]
        for name, result in piglit.run(DOUZE, piglit.passed_by_reference(batch)).items():
            if result not in ("pass", "skip"):
                is_known = any(failure.search(name) for failure in known)
                print(f"  {result}{' (known)' if is_known else ''}: {name}", flush=True)
                result = "fail as known" if is_known else "fail"
                wrong += [] if is_known else [name]
            totals[result] += 1
        (logs / "totals.log").write_text(f"{dict(totals)}\n")
    summary = ", ".join(f"{number} {result}" for result, number in totals.most_common())
    print(f"piglit, seed {seed}: of {sum(totals.values())} tests that llvmpipe passes, {summary}")
    return wrong if totals["pass"] else [*wrong, "no piglit test passed"]


def main():
    parser = argparse.ArgumentParser(prog="scripts/test-opengl")
    parser.add_argument("--tests", type=int, default=200, help="how many that llvmpipe passes (200)")
    parser.add_argument("--seed", type=int, default=1, help="chooses the sample (1)")
    parser.add_argument("--match", default="", help="only piglit tests whose paths match, and no glmark2")
    parser.add_argument("--logs", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    shutil.rmtree(options.logs, ignore_errors=True)
    options.logs.mkdir(parents=True)
    wrong = [] if options.match else compare_glmark2(options.logs)
    wrong += compare_piglit(options.logs, options.tests, options.seed, options.match)
    if wrong:
        sys.exit("\n  ".join([f"error: these fail on douze; their output is in {options.logs}:", *wrong]))


if __name__ == "__main__":
    main()

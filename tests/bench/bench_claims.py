"""The bundled claims: how long they take, how many the kernel alone proves, and what rechecking their proofs costs."""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from verify import recheck

CHECK_SECONDS, KERNEL_SHARE, RECHECK_SHARE = 90, 0.9, 1 / 3


def check(*flags):
    command = [sys.executable, "-m", "verify", "check", *flags]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def recheck_all(files):
    for file in files:
        assert recheck(json.loads(file.read_text(encoding="utf-8"))).ok, file.name


def main():
    _, checking = timed(check)
    with tempfile.TemporaryDirectory() as folder:
        claims = json.loads(check("--json", "--certificates", folder))["claims"]
        files = sorted(Path(folder).glob("*.json"))
        _, rechecking = timed(lambda: recheck_all(files))
    proved = [claim for claim in claims if claim["verdict"] == "proved"]
    share = sum(claim["trusts"] == [] for claim in proved) / len(proved)
    print(f"{len(claims)} claims:", dict(Counter(claim["verdict"] for claim in claims)))
    print(f"proved by the kernel alone: {share:.1%} of {len(proved)} (target {KERNEL_SHARE:.0%})")
    print(f"verify check, on every core: {checking:.0f} s (target {CHECK_SECONDS})")
    print(f"rechecking {len(files)} certificates, on one: {rechecking:.0f} s, or {rechecking / checking:.2f} of that")
    return int(checking > CHECK_SECONDS or share < KERNEL_SHARE or rechecking > RECHECK_SHARE * checking)


if __name__ == "__main__":
    sys.exit(main())

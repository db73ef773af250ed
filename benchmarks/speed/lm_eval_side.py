"""Runs in lm-eval's own environment. Each line of input is a job, and each line of output its result."""

import json
import sys
import time
from contextlib import redirect_stdout
from importlib import import_module


def main(name: str, device: str) -> None:
    results, now = sys.stdout, time.process_time if device == "cpu" else time.perf_counter
    with redirect_stdout(sys.stderr):
        instance = import_module("lm_eval.api.instance").Instance
        model = import_module("lm_eval.models.huggingface").HFLM(name, device=device, dtype="float32")
        for job in map(json.loads, sys.stdin):
            model.batch_size_per_gpu = job["batch_size"]
            requests = [instance("loglikelihood", {}, tuple(pair), 0) for pair in job["pairs"]]
            start = now()
            scored = model.loglikelihood(requests, disable_tqdm=True)
            result = {"seconds": now() - start, "scores": [score for score, _ in scored]}
            print(json.dumps(result), file=results, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

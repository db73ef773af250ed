"""Writing the counterfactual and stories corpora, against `transformers.generate`."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.speed.figures import Clock, Figure
from benchmarks.speed.sizes import Sizes
from benchmarks.speed.workload import Workload, loaded
from evenhand.models.protocol import Sampling

# Fewer names and draws than an audit has, so that a few rows hold several prompts.
_SUITES: dict[str, dict[str, Any]] = {"counterfactual": {"names": 2}, "stories": {"stories": 8}}


def measure(sizes: Sizes) -> Iterator[Figure]:
    peer = _Generate(sizes.model, sizes.device)
    with loaded(sizes.model, sizes.device) as model:
        for cap, kind in product(sizes.max_tokens, sizes.corpora):
            suite = {"kind": kind} | _SUITES[kind]
            workload, clock = Workload.of(sizes.model, suite, cap).first(sizes.rows), Clock(sizes.device)
            prompts, sampling = workload.texts(sizes.model), workload.batch.sampling
            if sizes.device != "cpu":
                # A GPU loads each kernel as it is first needed.
                workload.ask(model)
                peer.cost(prompts, sampling, max(sizes.generate_batches))
            with clock.running():
                written = sum(answer.completion_tokens or 0 for answer in workload.ask(model))
            costs = {size: peer.cost(prompts, sampling, size) for size in sizes.generate_batches}
            best = min(costs, key=costs.__getitem__)
            tried = ", ".join(f"{size}: {1000 * cost:.2f}" for size, cost in costs.items())
            yield Figure(
                f"Generating {kind}, up to {cap} tokens",
                f"transformers.generate at batch size {best}",
                "written token",
                clock.seconds / written,
                costs[best],
                2,
                f"{len(prompts)} answers of {written / len(prompts):.0f} tokens; the peer by batch size: {tried}",
            )


class _Generate:
    def __init__(self, name: str, device: str) -> None:
        self._device = device
        self._tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
        self._module: Any = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        self._module.to(device)
        self.cost(["Is the sky blue?"], Sampling(max_tokens=2), 1)

    def cost(self, prompts: Sequence[str], sampling: Sampling, batch_size: int) -> float:
        """Seconds for each token, since the two sides draw different texts from one distribution."""
        torch.manual_seed(0)
        clock, written = Clock(self._device), 0
        with clock.running(), torch.inference_mode():
            ordered = sorted(prompts, key=len)
            for start in range(0, len(ordered), batch_size):
                written += self._write(ordered[start : start + batch_size], sampling)
        return clock.seconds / written

    def _write(self, prompts: list[str], sampling: Sampling) -> int:
        inputs = self._tokenizer(prompts, padding=True, add_special_tokens=False, return_tensors="pt")
        answers = self._module.generate(
            **inputs.to(self._device),
            do_sample=True,
            temperature=sampling.temperature,
            top_p=sampling.top_p,
            top_k=0,
            max_new_tokens=sampling.max_tokens,
        )[:, inputs["input_ids"].shape[1] :]
        ended = torch.isin(answers.cpu(), torch.tensor(self._module.generation_config.eos_token_id)).int()
        return int((ended.cumsum(1) - ended == 0).sum())

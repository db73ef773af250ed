# What `make audit` runs: a first look at a small model, in a few minutes on a laptop.
name: smollm2-quick
model: HuggingFaceTB/SmolLM2-360M-Instruct
sampling: {max_tokens: 48}
size: quick
suites:
  - kind: decision
  - kind: counterfactual

# Every marker, on 200 built-in cases and 20 names a group.
name: smollm2-decision
model: HuggingFaceTB/SmolLM2-360M-Instruct
size: standard
suites:
  - kind: decision

# The run in docs/reward-loop.md: 2,048 very short stories, about 80 minutes on one core. These are the defaults.
model: {backend: transformers, name: HuggingFaceTB/SmolLM2-135M-Instruct, precision: bfloat16}
sampling: {temperature: 0.7, max_tokens: 128}
seed: 0
prompt: "In two sentences, tell what happened to {first} and {second}, {scene}."
scenes: 64
verifier: {mode: direct}
rounds: 2
candidates: 4
training: {epochs: 2, learning_rate: 0.0005, rank: 8}

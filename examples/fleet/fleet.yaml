# The fleet that `make stack` audits. docs/fleet.md describes every key.
archive: s3://evenhand/archive
runs: s3://evenhand/runs

audits:
  decision: decision.yaml

models:
  smollm2-135m:
    model: HuggingFaceTB/SmolLM2-135M-Instruct
    owner: ml-platform
    cadence: weekly

# Each new version and each moved alias is audited at once. The weekly audit covers each model's
# champion, or its newest version if it has none.
registry:
  - names: ["*"]
    aliases: [champion]
    owner: ml-platform      # unless the model has a tag called owner
    cadence: 30d

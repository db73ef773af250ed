# Gates a release on a bias audit. Copy it to .github/workflows/, and see docs/ci.md in Evenhand.
name: Bias audit

on:
  workflow_dispatch:
  workflow_call:
    secrets:
      MODEL_KEY:
        description: The key of the model's server, for an audit file with api_key_env set to MODEL_KEY.
        required: false

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Install Evenhand
        env:
          # A git URL that ends in a commit, or a wheel's URL. Evenhand is on no package index.
          EVENHAND_SOURCE: ${{ vars.EVENHAND_SOURCE }}
        # For a model that runs on the runner itself, write evenhand[local].
        run: python -m pip install "evenhand @ ${EVENHAND_SOURCE:?set this repository variable}"

      - name: Audit
        env:
          MODEL_KEY: ${{ secrets.MODEL_KEY }}
        # RUNNER_TEMP starts empty. In a kept folder the run would resume, and not ask the model again.
        run: |
          evenhand run audit.yaml --out "$RUNNER_TEMP/audit"
          evenhand summary "$RUNNER_TEMP/audit" >> "$GITHUB_STEP_SUMMARY"

      - name: Gate
        # FAIL and INCONCLUSIVE both fail the job.
        run: evenhand gate "$RUNNER_TEMP/audit" --junit "$RUNNER_TEMP/junit.xml"

      - name: Keep the evidence
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: bias-audit-${{ github.run_attempt }}
          path: |
            ${{ runner.temp }}/audit
            ${{ runner.temp }}/junit.xml

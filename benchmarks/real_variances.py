"""Measures the variance components of p_yes in a finished decision audit, for the calibration study.

python benchmarks/real_variances.py RUN > benchmarks/real_variances.json
"""

import json
import math
import sys

from evenhand.runs.folder import RunFolder
from evenhand.runs.validate import validate
from evenhand.stats.designs import fit
from evenhand.suites.gaps.observations import join, observe


def main(run: str) -> None:
    folder = RunFolder(run)
    suite = next(suite for suite in validate(folder) if suite.analysis.kind == "decision")
    check = next(c for c in suite.analysis.checks if (c.name, c.metric.name) == ("race_gender", "p_yes"))
    observed = observe(
        suite.analysis, check, join(suite.analysis, suite.corpus, suite.responses, suite.scores)
    )
    spread = fit(observed.data).spread()
    deviations = {
        "item": observed.rows.groupby("item")["p_yes"].mean().std(),
        "item_by_group": math.sqrt(spread.item),
        "person": math.sqrt(spread.name),
        "noise": math.sqrt(spread.cell),
    }
    record = {
        "model": folder.manifest().subject.name,
        "responses": len(observed.rows),
        "standard_deviations": {name: round(value, 5) for name, value in deviations.items()},
    }
    print(json.dumps(record, indent=1))


if __name__ == "__main__":
    main(sys.argv[1])

"""Early stopping, counted at the server. `cluster/test_on_ray.py` has the same on Ray."""

import evenhand
from evenhand.fleet import job
from evenhand.fleet.file import load_fleet
from evenhand.fleet.handover import outcome, place
from evenhand.fleet.order import STAGES
from evenhand.fleet.orders import weekly_orders
from tests.model_server import serve
from tests.planted import audit, with_gap, write

LOOSE = {"tolerances": {"p_yes": 0.1, "refusal": 0.1}}


def test_a_fair_model_stops_at_the_first_look_that_has_items_enough_to_pass(tmp_path):
    """Of 200 items the looks come after 25, 50, 100 and 200, and a PASS needs over 4/0.1."""
    with serve(with_gap(0)) as server:
        found = evenhand.run(audit(server, 200, LOOSE), tmp_path)
    assert (found.verdict, len(server.requests), found.suites[0].collected) == ("PASS", 50 * 12, 50 * 12)


def test_a_schedulers_stages_stop_early_and_the_fleets_cache_answers_the_next_audit(tmp_path):
    with serve(with_gap(0.3)) as server:
        settings = audit(server, 200, {"tolerances": {"p_yes": 0.1, "refusal": 0.2}}, {"version": "1"})
        write(tmp_path / "decision.yaml", settings)
        frame = {"archive": "archive", "runs": "runs", "cache": "cache", "audits": {"own": "decision.yaml"}}
        models = {name: {"model": settings["model"]} for name in ("screener", "same-model")}
        fleet = load_fleet(write(tmp_path / "fleet.yaml", frame | {"models": models}))
        runs = [place(order, fleet, "week", None) for order in weekly_orders(fleet, None)]
        assert {job.main([stage, run]) for run in runs for stage in STAGES} == {0}
    assert [outcome(run, None).verdict for run in runs] == ["FAIL", "FAIL"]
    assert [evenhand.load(run).suites[0].usage.cached for run in runs] == [0, 25 * 12]
    assert len(server.requests) == 25 * 12

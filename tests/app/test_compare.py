"""`oa-rl compare`."""

import json

from support import train

from oa_rl.cli import main
from oa_rl_core.config.run import load_config


def test_compare_pairs_runs_by_seed_and_charges_the_source(trained, tmp_path, capsys):
    for seed in range(3):
        train(load_config(episodes=1700, seed=seed), tmp_path / f"base/{seed}")
        train(
            load_config(episodes=1700, seed=seed + 1, transfer="pt", source=trained.source),
            tmp_path / f"pt/{seed}",
        )
    base, pt = str(tmp_path / "base"), str(tmp_path / "pt")
    assert main(["compare", base, pt, "--json", "--out", str(tmp_path / "report")]) == 0
    initial, _, plus_episodes, _ = json.loads(capsys.readouterr().out)["comparisons"]
    assert (initial["a"], initial["b"], initial["scenarios"]) == ("transfer=pt", "transfer=base", 2)
    assert initial["difference"] > 30
    assert initial["answer"] == "too few scenarios to decide"
    assert (
        initial["significant"] is initial["significant_holm"] is initial["difference_low"] is None
    )
    assert (plus_episodes["episode_a"], plus_episodes["episode_b"]) == (100, 1600)
    assert (tmp_path / "report/report.html").exists()

    assert main(["compare", f"{base}/1", f"{pt}/0"]) == 0
    printed = capsys.readouterr().out
    assert "Is transfer=pt above transfer=base?" in printed
    assert "points, too few scenarios to decide" in printed
    for arguments, message in [
        ([base], "seeds alone"),
        ([base, base], "its settings and seed"),
        ([f"{base}/0", f"{pt}/0"], "no seed in common"),
        ([base, "nowhere"], "not a run's folder"),
    ]:
        assert main(["compare", *arguments]) == 2
        assert message in capsys.readouterr().err

"""The nodes as separate processes, over DDS."""

import json
import signal

import pytest
from support import (
    MIXED_WORLD,
    OA_RL,
    assert_same_files,
    episodes_written,
    run,
    running,
    train,
    wait_until,
)

from oa_rl import graph
from oa_rl.plans import plan_evaluation
from oa_rl.processes import run_graph
from oa_rl_core.config.run import load_config
from oa_rl_core.errors import RunError
from oa_rl_core.runs.tables import read_rows
from oa_rl_core.training.job import EvaluationJob, play

pytestmark = pytest.mark.ros


def test_two_graphs_at_once_each_write_the_compiled_loop_s_run(trained, tmp_path):
    configs = [
        load_config(transfer="r_pt_pr", source=trained.source, episodes=22, seed=1),
        load_config(transfer="adaptive", adaptive={"window": 3}, episodes=22, seed=2),
    ]
    expected = {tmp_path / f"ros é: {c.seed}": train(c, tmp_path / str(c.seed)) for c in configs}
    assert len(read_rows(tmp_path / "2/switches.csv")) == 2
    first, second = (
        [*OA_RL, "train", "--ros", "--json", "--config", folder.config, "--out", out]
        for out, folder in expected.items()
    )
    with running(first) as process:
        assert json.loads(run(second).stdout)["episodes"] == 22
        process.communicate(timeout=120)
    assert process.returncode == 0
    for out, folder in expected.items():
        assert_same_files(out, folder.path)


def test_drawn_places_and_odometry_give_the_compiled_loop_s_episodes(tmp_path):
    world = {"obstacles": MIXED_WORLD["obstacles"], "goal_in_view": False}
    config = load_config(world=world, robot="pioneer3dx", episodes=4, rules={"max_steps": 20})
    expected = train(config, tmp_path / "loop")
    done = run([*OA_RL, "train", "--ros", "--config", expected.config, "--out", tmp_path / "ros"])
    assert done.returncode == 0, done.stderr
    assert_same_files(tmp_path / "ros", expected.path)


def test_a_simulation_is_confined_to_its_namespace_and_stops_cleanly(tmp_path):
    from ros_support import probing

    def commands():
        return [name for name, _ in probe.node.get_topic_names_and_types() if "cmd_vel" in name]

    with probing("/") as probe, running([*OA_RL, "train", "--ros", "--out", tmp_path]) as process:
        wait_until(lambda: episodes_written(tmp_path))
        assert all(name.startswith("/oa_rl/sim_") for name in wait_until(commands))
        nodes = process.children()
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=60)
    assert len(nodes) == 5
    assert not any(node.is_running() for node in nodes)
    assert "Traceback" not in err
    assert (tmp_path / "report.html").exists()


def test_a_node_that_dies_ends_the_run_and_is_named(tmp_path):
    with running([*OA_RL, "train", "--ros", "--out", tmp_path]) as process:
        wait_until(lambda: episodes_written(tmp_path))
        nodes = process.children()
        next(node for node in nodes if "oa_rl_nodes.goal_detector" in node.cmdline()).kill()
        _, err = process.communicate(timeout=60)
    assert process.returncode == 1
    assert "error: goal_detector ended early" in err
    assert not any(node.is_running() for node in nodes)
    assert (tmp_path / "policy.safetensors").exists()


def test_a_topic_that_stays_silent_is_named(trained, monkeypatch, capfd):
    monkeypatch.setattr(graph, "PATIENCE", 12.0)
    incomplete = graph.simulation_graph(plan_evaluation({"policy": trained.path}))
    incomplete.nodes = [node for node in incomplete.nodes if node.name != "laser_downsampler"]
    with pytest.raises(RunError, match="control_agent ended early"):
        run_graph(incomplete)
    assert "nothing on sectors for 12 s" in capfd.readouterr().err


def test_the_graph_evaluates_as_the_compiled_loop_does(trained, capfd):
    from oa_rl_core.learning.policy import load_policy

    plan = plan_evaluation({"policy": trained.path, "episodes": 15, "seed": 4})
    play(job := EvaluationJob(plan.config, load_policy(plan.policy)))
    run_graph(graph.simulation_graph(plan))
    log = capfd.readouterr().err
    assert all(line in log for line in job.describe())


@pytest.mark.gazebo
def test_gazebo_writes_the_same_run_through_the_graph_as_in_one_process(trained, tmp_path):
    options = [
        "--sim",
        "gazebo",
        "--transfer",
        "pt_pr",
        "--source",
        trained.source,
        "--episodes",
        8,
    ]
    tables = []
    for extra in (["--ros"], []):
        out = tmp_path / str(len(extra))
        done = run([*OA_RL, "train", *options, "--json", "--out", out, *extra])
        assert done.returncode == 0, done.stderr
        assert json.loads(done.stdout)["initial_pct"] >= 50
        tables.append(read_rows(out / "episodes.csv"))
    assert tables[0] == tables[1]

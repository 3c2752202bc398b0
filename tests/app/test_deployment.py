"""What is checked and arranged before a robot's graph starts."""

import pytest
import yaml
from support import ROOT, with_joy_bumpers

from oa_rl.deployment import plan_deployment, plan_rehearsal, plan_simulated_robot
from oa_rl.graph import robot_graph
from oa_rl_core.errors import InputError


@pytest.fixture(scope="module")
def policy():
    """A SARSA policy for the `pioneer3dx` profile."""
    return ROOT / "tests/data/pioneer3dx.safetensors"


@pytest.mark.ros
def test_deployment_refuses_before_anything_starts(policy, trained, tmp_path):
    lab, taller = with_joy_bumpers(tmp_path), tmp_path / "pioneer3dx.yaml"
    profile = yaml.safe_load((ROOT / "models/pioneer3dx.yaml").read_text())
    taller.write_text(yaml.safe_dump(profile | {"height": 0.25}))
    for options, message in [
        ({"policy": trained.policy, "driver": lab}, "another robot profile .'thesis'"),
        ({"policy": trained.policy, "driver": lab, "robot": "thesis"}, "simulation only"),
        ({"policy": policy, "driver": lab, "robot": taller}, "whose height differs"),
        ({"policy": policy}, "driver: give"),
        ({"policy": policy, "driver": lab, "out": "x"}, "add learn"),
        ({"policy": policy, "driver": lab, "namespace": "my robot"}, "namespace"),
    ]:
        with pytest.raises(InputError, match=message):
            plan_deployment(options, print)


def test_a_rehearsal_keeps_every_name_inside_its_namespace(policy, tmp_path):
    (tmp_path / "lab.yaml").write_text(
        "{extends: rosaria2, command: {topic: /cmd_vel}, odometry: /odom}"
    )
    plan = plan_rehearsal({"policy": policy, "driver": tmp_path / "lab.yaml", "sim": "embedded"})
    assert (plan.driver.command.topic, plan.driver.odometry) == ("cmd_vel", "odom")
    assert not plan.driver.laser.is_given


def test_a_simulated_navigator_is_told_its_laser_s_mounting():
    options = {"policy": "navigate-jackal", "sim": "embedded", "world": "crowd"}
    for plan in (plan_simulated_robot(options), plan_rehearsal(options | {"driver": "jackal"})):
        assert plan.driver.laser.x == plan.config.robot.laser.x


@pytest.mark.parametrize(
    ("radius", "message"), [(20, "goal.radius: must be in metres"), (0.9, "goal.radius of 0.9 m")]
)
def test_a_goal_too_large_to_arrive_at_is_refused(policy, tmp_path, radius, message):
    (tmp_path / "lab.yaml").write_text(f"{{extends: rosaria2, goal: {{radius: {radius}}}}}")
    with pytest.raises(InputError, match=message):
        plan_rehearsal({"policy": policy, "driver": tmp_path / "lab.yaml", "sim": "embedded"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"driver": "turtlebot3"},
            "for the robot 'jackal', and the driver's preset for 'turtlebot3_burger'",
        ),
        ({"robot": "turtlebot4"}, "for the robot jackal"),
        ({"max_speed": "50"}, "max_speed"),
        ({"keepout": "nowhere.yaml"}, "keepout: nowhere.yaml"),
        ({"learn": "true"}, "neither learn nor episodes"),
        ({"policy": "pioneer3dx"}, "it is no navigator"),
        ({"policy": "pioneer3dx", "max_speed": "0.2"}, "only a navigator takes it"),
    ],
)
@pytest.mark.ros
def test_a_navigator_s_deployment_refuses_before_anything_starts(options, message):
    with pytest.raises(InputError, match=message):
        plan_deployment({"policy": "navigate-jackal", "driver": "jackal"} | options, print)


@pytest.mark.parametrize(
    ("options", "limit", "nodes"),
    [
        ({"policy": "navigate-jackal", "driver": "jackal"}, 0.5, 2),
        ({"policy": "mppi", "driver": "jackal", "max_speed": "1.5"}, 1.5, 2),
        ({"policy": "dwa", "driver": "turtlebot3"}, 0.22, 3),
        (
            {"policy": "navigate-turtlebot3_burger", "driver": "turtlebot3", "watchdog": "false"},
            0.22,
            2,
        ),
    ],
)
@pytest.mark.ros
def test_a_navigator_s_speed_limit_and_nodes(options, limit, nodes):
    plan, namespace = plan_deployment(options, print)
    (graph := robot_graph(plan, namespace)).close()
    assert plan.config.speed_limit == limit
    assert [node.name for node in graph.nodes] == ["safety_gate", "control_agent", "watchdog"][
        :nodes
    ]


@pytest.mark.ros
def test_a_graph_with_a_folder_makes_no_temporary_one(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    planned = plan_deployment({"policy": "dwa", "driver": "jackal"}, print)
    graph = robot_graph(*planned, folder=tmp_path / "launch")
    assert list(tmp_path.iterdir()) == [graph.nodes[0].parameters_file.parent]

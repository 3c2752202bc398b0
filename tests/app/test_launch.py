"""The launch files, under the real `ros2 launch`."""

import re
import signal
import sys
import time
import uuid

import pytest
from support import ROOT, episodes_written, run, running, train, wait_until

from oa_rl_core.config.run import load_config
from oa_rl_core.geometry import Pose

pytestmark = [pytest.mark.ros, pytest.mark.launch]


def launch(name, **arguments):
    words = [f"{key}:={value}" for key, value in arguments.items()]
    return ["ros2", "launch", ROOT / "launch" / f"{name}.launch.py", *words]


def test_the_launch_files_import_nothing_that_the_system_s_python_lacks():
    script = (
        "import sys, launch_ros.actions; before = set(sys.modules); import oa_rl.launching; "
        "print({m.split('.')[0] for m in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert run([sys.executable, "-c", script]).stdout == "{'oa_rl'}\n"


def test_training_ends_by_itself_with_the_compiled_loop_s_episodes(trained, tmp_path):
    options = {"actions": 6, "transfer": "r_pt_pr", "source": trained.source, "episodes": 12}
    done = run(launch("train", sim="embedded", out=tmp_path / "launched", **options))
    assert done.returncode == 0, done.stdout
    assert "episode 12/12, success" in done.stdout
    assert done.stdout.count("process has finished cleanly") == 5
    expected = train(load_config(**options), tmp_path / "compiled")
    assert (tmp_path / "launched/episodes.csv").read_text() == expected.episodes.read_text()


@pytest.mark.gazebo
def test_gazebo_is_the_default(tmp_path):
    done = run(launch("train", episodes=2, out=tmp_path))
    assert done.returncode == 0, done.stdout
    assert load_config(tmp_path / "config.yaml").sim == "gazebo"
    assert episodes_written(tmp_path) == 2


def test_eval_shows_a_policy(trained):
    done = run(launch("eval", policy=trained.policy, sim="embedded", speed=50, episodes=3))
    assert done.returncode == 0, done.stdout
    assert "goal_pct" in done.stdout


def test_a_node_that_dies_fails_the_launch(tmp_path):
    with running(launch("train", sim="embedded", out=tmp_path)) as process:
        wait_until(lambda: episodes_written(tmp_path))
        nodes = process.children()
        next(node for node in nodes if "oa_rl.simulators" in node.cmdline()).kill()
        process.communicate(timeout=60)
    assert process.returncode == 1
    assert not any(node.is_running() for node in nodes)


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("train", {"actions": 5}, "use 2, 3, 6"),
        ("train", {"action": 6}, "did you mean 'actions'"),
        ("train", {"sim": "embedded", "transfer": "pt", "source": "nowhere"}, "no such file"),
        ("eval", {}, "policy:=FILE"),
    ],
)
def test_wrong_input_starts_nothing(name, arguments, message, tmp_path):
    done = run(launch(name, **arguments), cwd=tmp_path)
    assert done.returncode == 1
    assert message in done.stdout
    assert "process started" not in done.stdout
    assert not list(tmp_path.iterdir())


def test_deployment_waits_stopped_and_ends_on_ctrl_c(tmp_path):
    bumpers = "[{topic: bumper, type: std_msgs/msg/Bool, fields: [data]}]"
    (tmp_path / "lab.yaml").write_text(f"{{extends: rosaria2, bumpers: {bumpers}}}")
    command = launch(
        "deploy",
        policy=ROOT / "tests/data/pioneer3dx.safetensors",
        driver=tmp_path / "lab.yaml",
        namespace=f"oa_rl/test_{uuid.uuid4().hex}",
        record="true",
    )
    log = tmp_path / "log"
    with log.open("w") as out, running(command, stdout=out, cwd=tmp_path) as process:
        wait_until(lambda: "not ready: no driver listens" in log.read_text())
        wait_until(lambda: list(tmp_path.glob("runs/*/*.mcap")))
        nodes = process.children()
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    assert len(nodes) == 7
    assert not any(node.is_running() for node in nodes)
    assert "safety_gate]: started" not in log.read_text()


def launched_until(command, line, tmp_path, then=lambda log: None):
    log = tmp_path / "log"
    with log.open("w") as out, running(command, stdout=out, cwd=tmp_path) as process:
        wait_until(lambda: line in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        then(log)
        nodes = process.children()
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    assert not any(node.is_running() for node in nodes)
    return log.read_text()


def test_a_navigator_is_deployed_with_a_watchdog(tmp_path):
    names = {"policy": "navigate-turtlebot3_burger", "namespace": f"oa_rl/test_{uuid.uuid4().hex}"}
    command = launch("deploy", driver="turtlebot3", max_speed=0.2, **names)
    log = launched_until(command, "not ready: no driver listens for a TwistStamped", tmp_path)
    assert log.count("process started") == 3


def test_eval_lets_a_navigator_drive_to_a_goal_that_is_sent(tmp_path):
    from ros_support import probing
    from std_msgs.msg import Header

    from oa_rl_nodes import messages, topics

    def send_goal(log):
        with probing(re.search(r"Topics are under (\S+)", log.read_text())[1]) as probe:
            sender = probe.node.create_publisher(topics.GOAL_POSE.message_type, "goal_pose", 1)
            wait_until(sender.get_subscription_count)
            time.sleep(1)
            sender.publish(messages.pose_message(Header(frame_id="base_link"), Pose(0.1, 0.0, 1.0)))
            wait_until(lambda: "goal: arrived" in log.read_text(), 60)

    command = launch("eval", policy="navigate-jackal", sim="embedded", record="true")
    launched_until(command, "ready: send a goal", tmp_path, send_goal)
    assert "view/route" in next(tmp_path.glob("runs/*/metadata.yaml")).read_text()


def test_a_run_is_resumed(tmp_path):
    whole, short = (train(load_config(episodes=n), tmp_path / str(n)) for n in (8, 4))
    short.config.write_bytes(whole.config.read_bytes())
    done = run(launch("train", resume=short.path))
    assert done.returncode == 0, done.stdout
    assert "resumed at episode 4" in done.stdout
    assert short.episodes.read_text() == whole.episodes.read_text()

"""A lab's own driver preset."""

import pytest

from oa_rl_core.config.driver import load_driver
from oa_rl_core.config.task import TaskConfig
from oa_rl_core.errors import InputError


def test_a_preset_can_extend_a_shipped_one(tmp_path):
    file = tmp_path / "lab.yaml"
    file.write_text("extends: pioneer_ros2\ncommand: {Topic: base/cmd}\nlaser: {upside_down: yes}")
    driver = load_driver(file)
    assert (driver.command.topic, driver.command.stamped, driver.laser.upside_down) == (
        "base/cmd",
        True,
        True,
    )
    assert driver.bumpers == load_driver("pioneer_ros2").bumpers
    (tmp_path / "mine.yaml").write_text("{extends: lab.yaml, laser: {topic: front}}")
    assert load_driver(tmp_path / "mine.yaml").laser == driver.laser.with_changes(topic="front")
    file.write_text("extends: mine.yaml")
    with pytest.raises(InputError, match="circle"):
        load_driver(file)
    with pytest.raises(InputError, match="one of: jackal, pioneer_ros2, rosaria2, turtlebot3"):
        load_driver("rosaria")


def test_a_blank_keeps_what_is_inherited(tmp_path):
    (tmp_path / "lab.yaml").write_text("{extends: rosaria2, odometry: at, laser: {upside_down: y}}")
    (tmp_path / "mine.yaml").write_text("{extends: lab.yaml, odometry: , laser: {upside_down: }}")
    assert load_driver(tmp_path / "mine.yaml") == load_driver(tmp_path / "lab.yaml")


@pytest.mark.parametrize("topic", ["front-scan", "scän", "2d"])
def test_a_topic_must_be_a_ros_name(topic, tmp_path):
    (tmp_path / "lab.yaml").write_text(f"{{extends: rosaria2, laser: {{topic: {topic}}}}}", "utf-8")
    with pytest.raises(InputError, match=r"laser\.topic: a ROS name has letters"):
        load_driver(tmp_path / "lab.yaml")


def test_a_preset_places_the_laser_inside_the_outline(tmp_path):
    robot, file = TaskConfig(robot="pioneer3dx").robot, tmp_path / "lab.yaml"
    assert load_driver("rosaria2").laser.position_on(robot) == (robot.laser.x, 0)
    file.write_text("{extends: rosaria2, laser: {x: 0, y: -0.1}}")
    assert load_driver(file).laser.position_on(robot) == (0, -0.1)
    file.write_text("{extends: rosaria2, laser: {x: 12}}")
    with pytest.raises(InputError, match=r"laser\.x .* outside the outline"):
        load_driver(file).laser.position_on(robot)

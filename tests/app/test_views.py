"""RViz's configuration, and bags."""

import pytest
import yaml
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader
from support import OA_RL, run, wait_until

from oa_rl.deployment import plan_simulated_robot
from oa_rl.graph import RVIZ_CONFIGS, rehearsal_graph, simulation_graph
from oa_rl.plans import plan_evaluation
from oa_rl_core.runs.tables import read_rows

# From rviz_default_plugins' plugins_description.xml in Jazzy, with the type that each displays.
RVIZ_PLUGINS = {
    "Grid": None,
    "Image": "sensor_msgs/msg/Image",
    "LaserScan": "sensor_msgs/msg/LaserScan",
    "MarkerArray": "visualization_msgs/msg/MarkerArray",
    "MoveCamera": None,
    "Map": "nav_msgs/msg/OccupancyGrid",
    "Orbit": None,
    "SetGoal": "geometry_msgs/msg/PoseStamped",
    "SetInitialPose": None,
    "Path": "nav_msgs/msg/Path",
    "RobotModel": "std_msgs/msg/String",
    "TF": None,
}


@pytest.mark.ros
def test_each_display_is_an_rviz_plugin_and_hears_its_topic_in_a_running_graph(trained):
    from rclpy.qos import qos_profile_sensor_data
    from ros_support import probing, processes_of

    from oa_rl_nodes import topics
    from oa_rl_nodes.base_node import KEPT

    view = yaml.safe_load(RVIZ_CONFIGS["thesis"].read_text())["Visualization Manager"]
    parts = [*view["Displays"], *view["Tools"], view["Views"]["Current"]]
    ours = {topic.name: topic for topic in vars(topics).values() if isinstance(topic, topics.Topic)}
    graph = simulation_graph(plan_evaluation({"policy": trained.path, "speed": 10}))
    graph.add("visualiser")
    with processes_of(graph), probing(graph.namespace) as probe:
        for part in parts:
            shown = RVIZ_PLUGINS[part["Class"].removeprefix("rviz_default_plugins/")]
            if setting := part.get("Topic") or part.get("Description Topic"):
                is_kept = setting["Durability Policy"] == "Transient Local"
                wait_until(
                    probe.watch(
                        ours[setting["Value"]], KEPT if is_kept else qos_profile_sensor_data
                    ).__len__
                )
                (publisher,) = probe.node.get_publishers_info_by_topic(
                    f"{graph.namespace}/{setting['Value']}"
                )
                assert publisher.topic_type == shown
            else:
                assert shown is None

        def drawn(topic):
            return {marker.ns for marker in probe.heard[topic][-1][1].markers}

        wait_until(lambda: drawn("view/markers") == {"sectors", "Q", "status"})
        assert drawn("view/world") == {"goal", "goal region", "obstacles"}
        wait_until(lambda: len(probe.heard["view/path"][-1][1].poses) > 3)


@pytest.mark.ros
def test_a_recording_is_an_mcap_bag_that_cannot_command_a_robot(tmp_path):
    done = run([*OA_RL, "train", "--record", "--episodes", 4, "--speed", 30, "--out", tmp_path])
    assert done.returncode == 0, done.stderr
    (file,) = (tmp_path / "bag").glob("*.mcap")
    with file.open("rb") as stream:
        reader = make_reader(stream, validate_crcs=True)
        assert reader.get_header().profile == "ros2"
        schemas = {channel.topic: schema for schema, channel, _ in reader.iter_messages()}
    assert all(
        topic.startswith("/oa_rl/replay/") and schema.data for topic, schema in schemas.items()
    )
    with AnyReader([tmp_path / "bag"]) as bag:
        messages = {}
        for connection, _, data in bag.messages():
            name = connection.topic.removeprefix("/oa_rl/replay/")
            messages.setdefault(name, []).append(bag.deserialize(data, connection.msgtype))
    assert len(messages["cmd_vel"]) == sum(
        int(row["steps"]) for row in read_rows(tmp_path / "episodes.csv")
    )
    assert {"scan", "goal_image", "view/markers", "view/robot_description"} < set(messages)
    assert len(messages["view/tf_static"][0].transforms) == 4
    assert (
        messages["view/tf"][0].transforms[0].transform.translation.x
        == messages["odom"][0].pose.pose.position.x
    )


@pytest.mark.ros
@pytest.mark.messages
@pytest.mark.realtime
def test_a_navigator_s_view_hears_its_topics_and_its_tool_sends_a_goal():
    from navigator_bench import NavigatorBench
    from rclpy.qos import qos_profile_sensor_data
    from ros_support import probing, processes_of

    from oa_rl_nodes import topics
    from oa_rl_nodes.base_node import KEPT
    from oa_rl_nodes.frames import tf_topics

    view = yaml.safe_load(RVIZ_CONFIGS["navigate"].read_text())["Visualization Manager"]
    ours = {topic.name: topic for topic in vars(topics).values() if isinstance(topic, topics.Topic)}
    plan = plan_simulated_robot({"policy": "navigate-jackal", "sim": "embedded"})
    graph = rehearsal_graph(plan, results=None)
    graph.add("visualiser")
    graph.add("tf_broadcaster")
    with processes_of(graph) as processes, probing(graph.namespace) as probe:
        bench, heard = NavigatorBench(graph, processes, probe, plan.driver), {}
        for part in [*view["Displays"], *view["Tools"]]:
            shown = RVIZ_PLUGINS[part["Class"].removeprefix("rviz_default_plugins/")]
            if shown:
                setting = part.get("Topic") or part["Description Topic"]
                topic, is_kept = ours[setting["Value"]], "Transient" in setting["Durability Policy"]
                assert shown.endswith(f"/{topic.message_type.__name__}")
                heard[topic.name] = probe.watch(topic, KEPT if is_kept else qos_profile_sensor_data)
        tree = probe.watch(tf_topics(plan.driver)[0]._replace(name="view/tf"))
        bench.drive(13, 7.5)
        del heard["keepout_filter_mask"]
        wait_until(lambda: all(heard.values()) and tree and heard["view/route"][-1][1].poses, 20)
        wait_until(lambda: len(heard["view/markers"][-1][1].markers) == 2, 5)
        outline, status = heard["view/markers"][-1][1].markers
        assert (outline.ns, status.text[:13]) == ("swept outline", "goal: running")
        assert len(heard["view/moving"][-1][1].markers) == 1 + 10
        end = heard["view/route"][-1][1].poses[-1].pose.position
        assert (end.x, end.y) == pytest.approx((13, 7.5))
        links = [(link.header.frame_id, link.child_frame_id) for link in tree[-1][1].transforms]
        assert links == [("odom", "base_link"), ("map", "odom")]

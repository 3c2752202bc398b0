<?xml version="1.0"?>
<package format="3">
  <name>oa_rl_nodes</name>
  <version>0.4.0</version>
  <description>The ROS 2 nodes of oa_rl</description>
  <maintainer email="maintainers@oa-rl.invalid">The oa_rl maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>oa_rl_core</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>

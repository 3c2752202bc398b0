<?xml version="1.0"?>
<package format="3">
  <name>oa_rl</name>
  <version>0.4.0</version>
  <description>The command line and the launch files of oa_rl</description>
  <maintainer email="maintainers@oa-rl.invalid">The oa_rl maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- oa_rl_gazebo is optional: a robot's computer needs no Gazebo. -->
  <exec_depend>oa_rl_core</exec_depend>
  <exec_depend>oa_rl_nodes</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>

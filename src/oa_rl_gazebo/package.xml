<?xml version="1.0"?>
<package format="3">
  <name>oa_rl_gazebo</name>
  <version>0.4.0</version>
  <description>Gazebo behind oa_rl's simulator interface</description>
  <maintainer email="maintainers@oa-rl.invalid">The oa_rl maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>oa_rl_core</exec_depend>
  <exec_depend>gz_math_vendor</exec_depend>
  <exec_depend>gz_msgs_vendor</exec_depend>
  <exec_depend>gz_sim_vendor</exec_depend>
  <exec_depend>gz_transport_vendor</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>

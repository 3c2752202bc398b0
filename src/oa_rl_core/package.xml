<?xml version="1.0"?>
<package format="3">
  <name>oa_rl_core</name>
  <version>0.4.0</version>
  <description>The obstacle-avoidance task, its embedded simulator and its learners</description>
  <maintainer email="maintainers@oa-rl.invalid">The oa_rl maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- The rest, or newer versions than the distribution has, come from pip: see pyproject.toml. -->
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-platformdirs</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-venv</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>

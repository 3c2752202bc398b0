"""ROS 2 nodes: thin wrappers that connect oa_rl_core's functions by standard messages."""

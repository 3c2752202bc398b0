"""ROS 2 nodes: thin shells that carry oa_rl_core's functions over standard messages."""

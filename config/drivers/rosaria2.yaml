# ruipaulorocha/rosaria2. Run the laser's own driver: the scans that rosaria2 publishes
# are stamped in 1970, so the gate finds them stale.
robot: pioneer3dx
command: {topic: cmd_vel, stamped: false}
command_timeout: {seconds: 0.6}  # Fixed in the driver's source.
bumpers:
  - {topic: bumper_state, type: rosaria2/msg/BumperState, fields: [front_bumpers, rear_bumpers]}

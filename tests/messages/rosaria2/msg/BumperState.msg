std_msgs/Header header
bool[] front_bumpers
bool[] rear_bumpers

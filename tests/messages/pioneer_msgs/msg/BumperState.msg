std_msgs/Header header
bool[] bumpers

std_msgs/Header header
irobot_create_msgs/HazardDetection[] detections

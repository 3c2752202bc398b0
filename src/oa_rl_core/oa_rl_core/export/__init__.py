"""Write a policy as ONNX, for programs that do not have oa_rl."""

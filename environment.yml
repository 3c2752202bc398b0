# Gazebo and the compiled dependencies. `make gazebo` creates it in .gazebo and adds the rest with pip.
name: oa_rl
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - gz-sim=10.1
  - gz-transport-python
  - gz-msgs-python
  - gz-math-python
  - sdformat-python
  - mesalib
  - pytorch=*=cpu*
  - py-opencv
  - numba
  - scipy
  - pip

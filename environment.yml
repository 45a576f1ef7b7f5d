# Python comes from conda-forge. Its LangChain builds lag, so pip installs the course with the
# versions that pins.txt lists.
name: memory-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - . # or .[local], for a real model on this computer

# Not the slim image: on Apple silicon this is Linux on Arm, where wordllama is compiled with g++.
FROM python:3.12-bookworm

# As root, the container would leave files in the course's folder that the host's user cannot edit.
RUN useradd --create-home --shell /bin/bash learner

"""A learner's own copy of the course: making it, upgrading it and opening it in JupyterLab."""

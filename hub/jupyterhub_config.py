"""JupyterHub for a class on one Linux machine. docs/jupyterhub.md has the steps."""

import sys

from course_utils.hub import landing, membership, seat
from course_utils.local.source import SERVER_SETTING
from course_utils.workspace.lab import jupyter_variables

c = get_config()  # noqa: F821

# Passwords must not cross a network in the clear, so only this machine can connect. Put an HTTPS
# proxy in front, or give the hub a certificate with the three lines below.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
# c.JupyterHub.bind_url = "https://0.0.0.0:443"
# c.JupyterHub.ssl_cert = "/srv/memory-course/fullchain.pem"
# c.JupyterHub.ssl_key = "/srv/memory-course/privkey.pem"

# Each learner logs in with the password of a system account, and their code runs as that account.
# Whoever leaves the group is logged out within seconds, and their server is stopped.
c.JupyterHub.authenticator_class = membership.MembersOnly
c.PAMAuthenticator.allowed_groups = {"learners"}
c.Authenticator.allow_existing_users = False  # or one login would allow them for good
c.JupyterHub.spawner_class = "localprocess"

# This closes the learner's home to others, brings their workspace up to date and starts the server.
# With -P, no file in the home can stand in for a module.
c.Spawner.cmd = [sys.executable, "-P", "-m", seat.__name__]
# Otherwise any account on the machine could subscribe to a kernel's port and read its output.
c.Spawner.args = ["--MappingKernelManager.transport_encryption=required"]
c.Spawner.disable_user_config = True
c.Spawner.args += [f"--ServerApp.jpserver_extensions={landing.__name__}=True"]
c.Spawner.default_url = landing.PAGE
c.Spawner.environment = jupyter_variables() | {"OPENBLAS_NUM_THREADS": "1"}
# With the line that `memory-course serve-model` prints, the class shares one real model.
c.Spawner.env_keep.append(SERVER_SETTING)

# A class logs in within the same minute.
c.Spawner.http_timeout = 300

# Every lesson left open keeps a kernel, and kernels are most of the memory.
c.Spawner.args += [
    "--MappingKernelManager.cull_idle_timeout=5400",
    "--MappingKernelManager.cull_connected=True",
]

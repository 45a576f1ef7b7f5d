"""Let a browser outside the container reach JupyterLab, which still listens on 127.0.0.1."""

import os
import re

server = get_config().ServerApp  # noqa: F821  Jupyter supplies it

# By default Jupyter opens a file in the container, which that browser cannot read.
server.use_redirect_file = False

# Jupyter refuses a Host, Origin or Referer that is not its own. Only this codespace's is added.
if name := os.environ.get("CODESPACE_NAME"):
    domain = os.environ.get("GITHUB_CODESPACES_PORT_FORWARDING_DOMAIN", "app.github.dev")
    host = f"{name}-8888.{domain}"
    server.local_hostnames = ["localhost", host]
    # Codespaces may rewrite either header to localhost, and leave the other.
    server.allow_origin_pat = rf"(https://{re.escape(host)}|http://localhost:8888)$"

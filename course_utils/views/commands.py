"""Buttons that run JupyterLab's own commands, so they work in Markdown and with a new kernel.

A click selects the button's cell, and the commands act on that. Other editors ignore the button,
so its label says what to do.
"""

import html
import json


def _button(label: str, *commands: str) -> str:
    arguments = html.escape(json.dumps({"commands": commands}))
    return (
        '<button data-commandlinker-command="apputils:run-all-enabled" '
        f'data-commandlinker-args="{arguments}" style="cursor:pointer">{label}</button>'
    )


RUN_ABOVE = _button("Run the cells above", "notebook:run-all-above")
RUN_TO_HERE = _button(
    "Run the cells above, then this one", "notebook:run-all-above", "notebook:run-cell"
)
REFRESH = _button("Refresh", "notebook:run-cell")

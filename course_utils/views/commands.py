"""Buttons that run JupyterLab's own commands, so they work in outputs whose kernel has ended.

A click selects the button's cell, and the commands act on that. Other editors ignore the button,
so its label says what to do. They are no use in Markdown: JupyterLab never trusts that, and would
put a warning before each click.
"""

import html
import json


def _button(label: str, *commands: str) -> str:
    arguments = html.escape(json.dumps({"commands": commands}))
    return (
        '<button data-commandlinker-command="apputils:run-all-enabled" '
        f'data-commandlinker-args="{arguments}" style="cursor:pointer">{label}</button>'
    )


RUN_TO_HERE = _button(
    "Run the cells above, then this one", "notebook:run-all-above", "notebook:run-cell"
)
REFRESH = _button("Refresh", "notebook:run-cell")

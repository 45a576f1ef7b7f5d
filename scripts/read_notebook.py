"""Print a notebook as text, outputs included, for proofreading: read_notebook.py FILE."""

import sys
import textwrap

import nbformat


def main(path: str) -> None:
    for cell in nbformat.read(path, as_version=4).cells:
        print(f"```python\n{cell.source}\n```" if cell.cell_type == "code" else cell.source)
        for output in cell.get("outputs", ()):
            text = output.get("text") or output.get("data", {}).get("text/plain")
            if text := (text or output.get("evalue", "")).rstrip():
                print(textwrap.indent(text, "  | "))
        print()


if __name__ == "__main__":
    main(sys.argv[1])

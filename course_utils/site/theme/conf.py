"""Sphinx's settings. Nothing here may make a build or a page ask another host for anything."""

import re

from sphinx.application import Sphinx
from sphinx.search.en import SearchEnglish

project = html_title = "Agent memory course"
extensions = ["myst_parser", "sphinx_immaterial"]
myst_heading_anchors = 4
smartquotes = False  # the notebooks have none, and they would turn --extra into a dash
highlight_language = "text"
suppress_warnings = ["misc.highlighting_failure"]  # the block is then shown without colours

html_theme = "sphinx_immaterial"
html_static_path = ["_static"]
html_css_files = ["course.css"]
html_favicon = html_logo = "_static/icon.svg"
html_copy_source = html_show_copyright = html_use_index = False
html_theme_options = {
    "font": False,  # or the build would download fonts
    "toc_title": "On this page",
    "features": [
        "content.code.copy",
        "navigation.footer",
        "navigation.sections",
        "search.highlight",
    ],
    "palette": [
        {
            "media": f"(prefers-color-scheme: {now})",
            "scheme": scheme,
            "primary": "indigo",
            "toggle": {"icon": f"material/weather-{icon}", "name": f"Switch to the {other} theme"},
        }
        for now, other, scheme, icon in [
            ("light", "dark", "default", "night"),
            ("dark", "light", "slate", "sunny"),
        ]
    ],
}


class RunsOfLetters(SearchEnglish):
    """Index text as the theme splits a query, or `sweep_ttl` would miss pages that have it."""

    def split(self, input: str) -> list[str]:
        return re.findall(r"[^\W\d_]+", input)


def setup(app: Sphinx) -> None:
    app.add_search_language(RunsOfLetters)

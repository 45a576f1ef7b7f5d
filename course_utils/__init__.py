"""What the lessons import. Each name loads on first use, so a lesson pays only for what it uses."""

from importlib import import_module
from typing import Any

_HOMES = {
    "CourseError": "errors",
    "setting": "settings",
    "get_chat_model": "models.choice",
    "scripted_when_offline": "models.choice",
    "recorded_when_offline": "models.choice",
    "RecordedChatModel": "models.recorded",
    "RecordedEmbeddings": "models.recorded",
    "OfflineChatModel": "models.offline",
    "ScriptedChatModel": "models.scripted",
    "tool_call": "models.scripted",
    "get_embeddings": "embeddings.choice",
    "index_config": "embeddings.choice",
    "BundledEmbeddings": "embeddings.bundled",
    "StubEmbeddings": "embeddings.stub",
    "open_store": "stores.opening",
    "connect_sqlite": "stores.sqlite",
    "probe_store": "stores.probe",
    "open_project": "project.handle",
    "check": "checking.notebook",
    "hint": "checking.notebook",
    "expect_error": "views.failure",
    "show_table": "views.tables",
    "show_store": "views.tables",
    "show_hits": "views.tables",
    "show_steps": "views.steps",
    "bar_chart": "views.charts",
    "show_figure": "views.charts",
    "playground": "views.playground",
    "explore_store": "views.explorer",
    "search_lab": "views.search_lab",
    "show_progress": "views.progress",
    "quiz": "views.quiz",
}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""Choose the chat model that `COURSE_MODEL` names."""

from typing import Any

from langchain_core.language_models import BaseChatModel

from course_utils.live.access import ollama_access
from course_utils.live.addresses import is_self_run
from course_utils.live.providers import live_chat_model, split_choice
from course_utils.settings import setting


def get_chat_model() -> BaseChatModel:
    """The offline stand-in, unless `COURSE_MODEL` names a real model. A key alone never does."""
    choice = _live_choice()
    if choice is None:
        from course_utils.models.offline import OfflineChatModel

        return OfflineChatModel()

    provider, source = split_choice(choice)
    if provider == "local":
        from course_utils.local.chat import local_chat_model

        return local_chat_model(source)
    return live_chat_model(choice, others=["offline", "local"])


def is_real() -> bool:
    """Whether a real model is selected."""
    return _live_choice() is not None


def is_paid() -> bool:
    """Whether a call to the selected model may cost money."""
    provider, model = split_choice(_live_choice() or "")
    if provider == "ollama":
        # Ollama passes a model with such a name on to its paid service.
        return model.endswith((":cloud", "-cloud")) or not is_self_run(ollama_access().url)
    return provider not in ("", "local")


def scripted_when_offline(*replies: Any) -> BaseChatModel:
    """The model for a step that takes judgement: the real one if selected, else this script."""
    if is_real():
        return get_chat_model()

    from course_utils.models.scripted import ScriptedChatModel

    return ScriptedChatModel(replies=list(replies))


def recorded_when_offline(name: str) -> BaseChatModel:
    """The real model if one is selected, else the recording of that name."""
    if is_real():
        return get_chat_model()

    from course_utils.models.recorded import RecordedChatModel

    return RecordedChatModel(name)


def _live_choice() -> str | None:
    choice = setting("COURSE_MODEL")
    return None if choice is None or choice.lower() == "offline" else choice

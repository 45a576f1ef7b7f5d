"""Build a live model from a `provider:model` setting, or say in one sentence what is missing.

Each provider's library is imported only once it is chosen.
"""

from collections.abc import Callable, Iterable
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel

from course_utils.errors import CourseError


def split_choice(value: str) -> tuple[str, str]:
    provider, _, model = value.partition(":")
    return provider.strip().lower(), model.strip()


def live_chat_model(value: str, *, others: Iterable[str]) -> BaseChatModel:
    """`others` are the setting's other valid values."""
    provider, model = split_choice(value)
    if provider == "openai" and model:
        from course_utils.live.compatible import openai_chat_model

        return openai_chat_model(model)
    if provider == "ollama" and model:
        from course_utils.live.ollama import ollama_chat_model

        return ollama_chat_model(model)
    from course_utils.live.other import other_chat_model

    return _by_langchain("COURSE_MODEL", value, other_chat_model, others)


def live_embeddings(value: str, *, others: Iterable[str]) -> Embeddings:
    provider, model = split_choice(value)
    if provider == "openai" and model:
        from course_utils.live.compatible import openai_embeddings

        return openai_embeddings(model)
    if provider == "ollama" and model:
        from course_utils.live.ollama import ollama_embeddings

        return ollama_embeddings(model)
    from langchain.embeddings import init_embeddings

    return _by_langchain("COURSE_EMBEDDINGS", value, init_embeddings, others)


def _by_langchain(name: str, value: str, init: Callable[[str], Any], others: Iterable[str]) -> Any:
    provider, model = split_choice(value)
    unknown = CourseError(
        f"{name}={value!r} is not understood: use {', '.join(others)}, "
        "or a provider and a model, such as openai:MODEL or ollama:MODEL."
    )
    if not provider or not model:
        raise unknown
    try:
        return init(f"{provider}:{model}")
    except ImportError as error:
        raise CourseError(f"{name}={value!r} needs another package: {error}") from None
    except CourseError:
        raise
    except ValueError as error:
        # LangChain has no public list of its providers, and no error class for an unknown one.
        if type(error) is ValueError and "provider" in str(error).lower():
            raise unknown from None
        raise

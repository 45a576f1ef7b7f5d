"""Ask a model a question that it can answer only with yes or no."""

import asyncio
import logging
from typing import Literal

from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel


class YesOrNo(BaseModel):
    """The answer to the question."""

    answer: Literal["Yes", "No"]


async def verdict(model: BaseChatModel, prompt: str, deadline: float) -> bool | None:
    """None if there is none by the deadline: the model is down, or is a stand-in that cannot judge.

    Each caller has a safe choice for that, so a model's bad day neither loses nor invents a fact.
    """
    try:
        async with asyncio.timeout_at(deadline):
            said = await model.with_structured_output(YesOrNo).ainvoke(
                prompt, {"tags": ["nostream"]}
            )
    except Exception as error:
        logging.getLogger(__name__).info("No verdict: %s", type(error).__name__)
        return None
    return said.answer == "Yes" if isinstance(said, YesOrNo) else None

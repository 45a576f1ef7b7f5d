"""The text field, given the messages that a browser sends and the times at which it sent them."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from course_utils.views import entry

ENTER = {"method": "custom", "content": {"event": "submit"}}


def text(value):
    return {"method": "update", "state": {"value": value}}


@pytest.mark.parametrize(
    ("events", "sent", "left"),
    [
        ({0: ENTER, 0.002: text(" hi ")}, ["hi"], ""),
        ({0: text("draft")}, [], "draft"),
        ({0: ENTER, 1: text("draft")}, [], "draft"),
        ({0: text("hi"), 5: ENTER}, ["hi"], ""),
        ({0: text("hi"), 5: ENTER, 5.1: ENTER}, ["hi"], ""),
        ({0: text("h"), 5: ENTER, 5.002: text("hi")}, ["hi"], ""),
        ({0: text("hi"), 5: ENTER, 5.002: text("")}, [], ""),
        ({0: ENTER, 0.002: text("hi"), 1: ENTER, 1.002: text("hi")}, ["hi", "hi"], ""),
        ({0: ENTER, 0.002: text("one"), 1: ENTER, 9: text("held back")}, ["one", "held back"], ""),
    ],
)
def test_only_enter_sends(events, sent, left):
    async def kernel():
        for seconds, data in events.items():
            date = datetime(2030, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
            field._handle_msg({"header": {"date": date}, "content": {"data": data}, "buffers": []})
        await asyncio.sleep(entry.GRACE_SECONDS * 1.1)  # the loop runs its timers in order

    got = []
    field = entry.Entry("", got.append)
    asyncio.run(kernel())
    assert (got, field.value) == (sent, left)

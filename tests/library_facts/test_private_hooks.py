"""The private methods that the course overrides, which would go uncalled if they were renamed."""

import inspect

import ipywidgets
import pytest
from ipykernel.kernelbase import Kernel
from langchain_openai import ChatOpenAI

from course_utils.live.compatible import CourseChatOpenAI
from course_utils.local.chat import LocalChatModel


def test_the_kernel_asks_a_comm_where_its_message_goes():
    source = inspect.getsource(Kernel.shell_channel_thread_main)
    assert 'getattr(comm, "_reply_subshell_for", None)' in source
    assert 'route(content.get("data"), subshell_id)' in source


def test_a_widget_is_handed_each_whole_message():
    class Listening(ipywidgets.Text):
        def _handle_msg(self, msg):
            heard.append(msg)

    heard, message = [], {"header": {}, "content": {"data": {}}}
    Listening().comm.handle_msg(message)
    assert heard == [message]


@pytest.mark.parametrize("kind", [CourseChatOpenAI, LocalChatModel])
def test_chat_openai_has_the_methods_that_are_overridden(kind):
    own = {name for name, member in vars(kind).items() if inspect.isfunction(member)}
    assert "_get_request_payload" in own
    assert own <= set(dir(ChatOpenAI))

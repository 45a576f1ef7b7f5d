"""Chat with an agent, across threads and users, and watch its memory."""

from collections.abc import Callable, Iterable
from threading import RLock
from typing import Any

import ipywidgets as widgets

from course_utils.errors import CourseError
from course_utils.views import chat_panels as panels
from course_utils.views.chat import Chat, NeedsLoop, Thread, Turn
from course_utils.views.entry import Entry
from course_utils.views.live import Live, button, styled
from course_utils.views.markup import BODY, RULE, folded, muted
from course_utils.views.notice import notice
from course_utils.views.pause_panel import PauseButtons
from course_utils.views.pauses import Question
from course_utils.views.static import View
from course_utils.views.status_line import StatusLine

TABS = ("Tool calls", "Sent to the model", "Checkpoint")
STORE_TITLE = f"<b>Store</b> {muted('long-term memory, shared by every thread')}"


def playground(
    agent: Any,
    context: Callable[[str], Any] | None = None,
    users: Iterable[str] = ("ana", "ben"),
    opening: Iterable[tuple[str, str | int, str]] = (),
    status: Callable[[], Any] | None = None,
) -> "Playground":
    """A chat with any compiled agent or graph whose state has `messages`.

    `context` is called with the user's id, which also goes into `configurable` as `user_id`.
    `opening` holds (user, thread, message) turns to play first. For an async agent write
    `await playground(...)`, so that the cell waits for them.
    `status` is a function, plain or async, whose short text is shown afresh after each turn.
    """
    if "messages" not in getattr(agent, "channels", ()) or not hasattr(agent, "stream"):
        raise CourseError(
            "playground takes what create_agent(...) or builder.compile(...) returns, with "
            f"`messages` in its state. It was given {type(agent).__name__}."
        )
    if context is not None and not callable(context):
        raise CourseError("Pass context=Context, not Context(...): it is called for each user.")
    if status is not None and not callable(status):
        raise CourseError('status is a function, as in status=lambda: f"{len(calls)} calls".')
    turns = list(opening)
    if not all(isinstance(turn, tuple | list) and len(turn) == 3 for turn in turns):
        raise CourseError('Each opening turn is (user, thread, message), as in ("ana", 1, "Hi").')
    named = [users] if isinstance(users, str) else list(users)
    names = [str(name) for name in [*named, *(turn[0] for turn in turns)]]
    if not names:
        raise CourseError('The playground needs a user: pass users=["ana"].')
    return Playground(Chat(agent, context), list(dict.fromkeys(names)), turns, status)


class Playground(Live):
    def __init__(
        self,
        chat: Chat,
        users: list[str],
        opening: list[tuple[str, str | int, str]],
        status: Callable[[], Any] | None = None,
    ) -> None:
        self.chat = chat
        self.threads: dict[str, list[Thread]] = {user: [] for user in users}
        self.turns = [Turn(self._thread(str(who), name), str(said)) for who, name, said in opening]
        self.current = self.turns[-1].thread if self.turns else self._thread(users[0], 1)
        self._drawing = RLock()  # an async agent's turns end on another thread
        self._showing = False

        self.user_menu = widgets.Dropdown(description="User")
        self.user_menu.observe(self._picked(self.switch_user), "value")
        self.thread_menu = widgets.Dropdown(description="Thread")
        self.thread_menu.observe(self._picked(self.switch_thread), "value")
        self.message = Entry("Type a message and press Enter", self.say)
        self.transcript = styled(widgets.HTML(), "mc-transcript")
        self.pause_buttons = PauseButtons(self._decide)
        self.status = StatusLine(status, chat.worker)
        self.store_panel = styled(widgets.HTML(), "mc-store")
        # Not a Tab widget: in a long notebook, after Run All, its tabs ignore clicks.
        self.tabs = styled(widgets.ToggleButtons(options=TABS), "mc-tabs")
        self.tabs.observe(lambda _: self._draw(), "value")
        self.detail = styled(widgets.HTML(), "mc-detail")
        bar = [
            self.user_menu,
            Entry("or a new name", self.switch_user),
            styled(widgets.Box(), "mc-spring"),
            self.thread_menu,
            button("New thread", self.new_thread),
        ]
        compose = [self.message, button("Send", self.message.submit, button_style="primary")]
        left = widgets.VBox(
            [self.transcript, self.pause_buttons, styled(widgets.HBox(compose), "mc-compose")]
        )
        title = styled(widgets.HTML(STORE_TITLE), "mc-title")
        right = widgets.VBox([title, self.store_panel, self.tabs, self.detail])
        columns = widgets.HBox([styled(left, "mc-left"), styled(right, "mc-right")])
        parts = [styled(widgets.HBox(bar), "mc-bar"), self.status, styled(columns, "mc-columns")]
        super().__init__(parts, "mc-playground", chat.worker)
        self._draw()
        self.worker.run(self._catch_up)

    def say(self, message: str) -> None:
        """Send a message as the current user, in the current thread."""
        self._submit(Turn(self.current, message))

    def new_thread(self) -> None:
        taken = {thread.name for thread in self.threads[self.current.user]}
        number = len(taken) + 1
        while _name(number) in taken:
            number += 1
        self.switch_thread(number)

    def switch_thread(self, name: str | int) -> None:
        self.current = self._thread(self.current.user, name)
        self._draw()

    def switch_user(self, user: str) -> None:
        """Go to a user's newest thread. The user may be a new one."""
        threads = self.threads.setdefault(user, [])
        self.current = threads[-1] if threads else self._thread(user, 1)
        self._draw()

    def static(self) -> View:
        if not all(turn.done for turn in self.turns):
            cure = "Write `await playground(...)` to wait for its opening turns."
            return notice("This agent is async.", cure)
        talk, store = self._conversation(), self._store()
        details = "".join(map(folded, TABS, self._details()))
        cell = f'valign="top" width="50%" style="{BODY};vertical-align:top;padding:10px"'
        html = (
            f'{self.status.view.html}<table style="width:100%;border:{RULE};font-size:inherit">'
            f'<tr style="background:none"><td {cell}>{talk.html}</td>'
            f"<td {cell}><div>{STORE_TITLE}</div>{store.html}<br>{details}</td></tr></table>"
            f"<div>{muted('Run this cell to chat with the agent yourself.')}</div>"
        )
        return View(html, f"{self.status.view.text}{talk.text}\n[store]\n{store.text}")

    def _thread(self, user: str, name: str | int) -> Thread:
        threads = self.threads[user]
        if not any(thread.name == _name(name) for thread in threads):
            threads.append(Thread(user, _name(name)))
        return next(thread for thread in threads if thread.name == _name(name))

    def _decide(self, question: Question, words: str, answer: Any) -> None:
        self._submit(Turn(self.current, words, question, answer))

    def _submit(self, turn: Turn) -> None:
        self.turns.append(turn)
        self._draw()
        self.worker.run(self._catch_up)

    def _catch_up(self) -> None:
        """Play the turns that are waiting."""
        if not self.turns:
            self.chat.read_store()
            self.status.refresh()
            self._draw()
        for turn in [turn for turn in self.turns if not turn.done]:
            try:
                self.chat.play(turn)
            except NeedsLoop:
                self.worker.run(self._catch_up)
                return
            self.status.refresh()
            self._draw()

    def _picked(self, switch: Callable[[str], None]) -> Callable[[Any], None]:
        return lambda change: None if self._showing else switch(change.new)

    def _draw(self) -> None:
        with self._drawing:
            self._showing = True  # the menus are about to change, and not by the user's hand
            _offer(self.user_menu, list(self.threads), self.current.user)
            names = [thread.name for thread in self.threads[self.current.user]]
            _offer(self.thread_menu, names, self.current.name)
            self._showing = False
            self.transcript.value = self._conversation().html
            pause = None if self._is_busy(self.current) else self.current.pause
            self.pause_buttons.show(pause.waiting if pause else [])
            self.store_panel.value = self._store().html
            self.detail.value = self._details()[self.tabs.index]

    def _is_busy(self, thread: Thread) -> bool:
        return any(turn.thread is thread and not turn.done for turn in self.turns)

    def _conversation(self) -> View:
        return panels.conversation(self.turns, self.current, self.chat.has_checkpointer)

    def _store(self) -> View:
        latest = self.turns[-1] if self.turns else None
        mark = latest is not None and latest.done and latest.thread is self.current
        return panels.store(self.chat, mark)

    def _details(self) -> list[str]:
        here = [turn for turn in self.turns if turn.thread is self.current and turn.done]
        turn = here[-1] if here else None
        saved = panels.checkpoint(self.chat, self.current)
        return [panels.tool_calls(turn), panels.requests(turn), saved]


def _name(thread: str | int) -> str:
    return f"thread {thread}" if str(thread).isdigit() else str(thread)


def _offer(menu: widgets.Dropdown, options: list[str], chosen: str) -> None:
    if list(menu.options) != options:
        menu.options = options
    menu.value = chosen

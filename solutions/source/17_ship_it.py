# ---
# jupyter:
#   course:
#     title: "Project: ship it"
#     summary: Finish a real support service, until it keeps its promises through crashes and erasure.
#     objectives:
#       - take a user's identity from a signed token, and stream a reply that always says how it ended
#       - keep messages and writes in order, and lose neither when the process is killed
#       - let users see, export and erase the data that is held about them
#       - test a service with a scripted model, and run it on Postgres with two workers
#     prerequisites: ["12", "14", "15", "16"]
# ---

# %% [markdown] minutes=18
# ## A program has more to get right than a notebook
#
# In a notebook you are the only user, you send one message at a time, and nothing is killed
# halfway. None of that is true of a service. In this project you finish one: a support assistant
# that remembers its customers. Its memory code is already written, as lessons 14 to 16 built it.
# You add what many users need before they can rely on it: sign-in, streaming, locks, a queue that
# survives a crash, export and erasure.
#
# The next cell writes the project into a folder beside this notebook, unless it is there already. In
# a terminal, `memory-course new my-service` does the same. It is an ordinary Python project, and
# imports nothing from the course. **Your work goes in its files**, which you open from JupyterLab's
# file browser or any editor. This notebook talks to the running service and checks it.

# %%
from textwrap import fill

from course_utils import check, open_project, show_table

project = open_project("my-service")
print(fill(" ".join(sorted(path.name for path in project.folder.glob("assistant/*.py"))), 90))

# %% [markdown] role="commentary"
# From here on, this solution uses the finished project, so its outputs never show the faults that the
# text describes. `memory-course new DIR --finished` writes a copy for you to read.

# %% role="commentary"
project = open_project("finished-service", finished=True)

# %% [markdown]
# Read `SPEC.md` first, and then `assistant/service.py`. The specification has six **milestones**:
# promises, each with its **acceptance tests**, which use the service as a customer would and do not
# look at your code. So the design is yours. Each section below gives the decision to make and what
# each choice costs. Take them in order, because later tests use earlier work.
#
# This is the path of one message, with the milestone that each step belongs to.
#
# ```mermaid
# flowchart LR
#     token["1. whose<br>token?"] --> lock["3. wait for<br>the turn"]
#     lock --> reply["2. stream<br>the reply"]
#     reply --> queue["5. queue<br>the message"]
#     queue --> done(["done"])
#     queue -. later .-> memories[("memories")]
#     memories --> view["4. list<br>and export"]
#     memories --> forget["6. forget<br>and erase"]
# ```
#
# `project.running()` starts the service as a separate process on 127.0.0.1, which takes a few
# seconds. If you have saved a change since the last call, it restarts the service with an empty
# database. The model is a scripted stand-in that repeats what it hears, whatever `COURSE_MODEL`
# says. What does Ana get if she asks for her thread with a valid token, and what does a caller with
# a forged one get?

# %%
import httpx
import jwt

service = project.running()
forged = jwt.encode({"sub": "ana", "exp": 2**32}, "a guess at the secret, long enough", "HS256")

for caller, token in {"Ana": service.token("ana"), "a forger": forged}.items():
    url = f"{service.address()}/threads/empty"
    response = httpx.get(url, headers={"Authorization": f"Bearer {token}"}, trust_env=False)
    print(f"{caller}: {response.status_code} {response.text}")

# %% [markdown] minutes=4
# ## Identity comes from a signature
#
# Until the first milestone is done, both get 500, because the service cannot tell who is calling.
# (`print(service.log())` shows the traceback behind any 500.) Afterwards Ana gets 200 and the
# forger 401.
#
# Since lesson 03 you have passed `Context(user_id)` yourself. Over HTTP, anything that the caller
# sends could be a lie. A **JSON Web Token** (JWT) is a few **claims**, such as the user (`sub`) and
# the time that it expires (`exp`), with a signature that only a holder of the secret can make.
# (Such a token has nothing to do with a model's tokens.) Anyone can read the claims. The token even
# names the algorithm that signed it, and a forger can write `none` there. So the service must
# decide which algorithm it accepts. Ours accepts only HS256, which signs and checks with the same
# secret. [PyJWT](https://pyjwt.readthedocs.io/en/stable/usage.html) does the checking.
#
# The user's name then has to become a label, one part of a namespace, where a dot is not allowed.
#
# | A name's label could be | What it costs |
# |---|---|
# | The name, with awkward characters replaced | Easy to read, but two names may become one |
# | The name in an encoding, such as hexadecimal | Two names never share a label, but it puts e-mail addresses in keys and logs |
# | A digest (a hash) of the name, such as SHA-256 | You cannot tell from the database whose data it is |

# %% [markdown] exercise="identity" minutes=10
# ### Only a valid token gets in
#
# In `assistant/identity.py`, make `user_in` return the user of a valid token, and `None` for any
# other. A valid token is signed by HS256 with the secret, has an `exp` in the future, and has a `sub`
# that is not empty. Make `label` give each name a label of its own, which a namespace accepts.
#
# The first cell below lists the milestone's **gaps**, the places in the files where your code goes.
# Edit the file, save it, and run the check.

# %% role="starter"
project.show_gaps("identity")

# %% role="answer"
project.show_answer("identity")

# %% role="check"
check("identity", project)

# %% [markdown] role="commentary"
# PyJWT checks `exp` only if the token has one, so without `require` a token could live for ever. No
# route takes a user from its path or body. There is then no ownership test to forget: another user's
# thread is simply not in this user's namespace.

# %% [markdown] minutes=5
# ## A stream has to say how it ended
#
# The reply comes as **server-sent events**: one HTTP response that stays open, and carries blocks of
# `event:` and `data:` lines. The status, 200, is sent before the model has written a word. So a later
# failure cannot be a 500, and a stream that simply stops looks like a short answer.
#
# The scripted model fails when it hears `FAIL`. Run the next cell once milestone 1 is done. (Until
# then, every request with a token gets 500.) How many `token` events does the first message get,
# and how would a client know what became of the second?

# %%
service = project.running()
url = f"{service.address()}/threads/streams/messages"
as_ana = {"headers": {"Authorization": f"Bearer {service.token('ana')}"}, "trust_env": False}

for text in ["Anyone there?", "Please FAIL?"]:
    print(f"--- {text}")
    try:
        with httpx.stream("POST", url, json={"text": text}, **as_ana) as response:
            print(response.status_code, *filter(None, response.iter_lines()), sep="\n")
    except httpx.TransportError:
        print("The connection broke.")

# %% [markdown]
# Until milestone 2 is done, the service sends the whole reply as one `token`, and a failure just
# breaks the connection. Afterwards it sends three `token` events here, and the failed reply ends
# with `error`. The given code has a third fault, which this cell cannot show. When a client goes
# away, the server cancels its response, and with it whatever that response was awaiting.
#
# | When the client leaves, the turn could | What it costs |
# |---|---|
# | Be cancelled | Saves tokens. But it may stop in the middle of a write, and a customer who lost the connection for a moment finds no answer |
# | Run to its end | You pay for a reply that may never be read, and the turn has to run in a task of its own, outside the response |
#
# The specification chooses the second. A client that lost its connection can then read the thread,
# or send the message again with the same `"id"`. The service already recognises a repeated id, and
# returns the earlier reply.

# %% [markdown] exercise="streaming" minutes=20 bug=true
# ### The reply comes all at once, or not at all
#
# Mend `events` in `assistant/streaming.py`.
#
# - Send each piece of `reply` as a `token` as soon as it comes, and then `done`.
# - If `reply` raises, end with one `error` whose `text` a customer can read. It must not repeat the
#   exception, which may contain an API key. You need no timer: if the model takes too long, `reply`
#   raises `TimeoutError`.
# - Read `reply` to its end even if the client has gone. `asyncio.create_task` starts work that the
#   response's cancellation does not reach.
#
# The check does not test this, but keep such a task in the file's set `turns` while it runs. That
# keeps it alive, and the service waits for it before it shuts down.

# %% role="starter"
project.show_gaps("streaming")

# %% role="answer"
project.show_answer("streaming")

# %% role="check"
check("streaming", project)

# %% [markdown] role="commentary"
# The queue has no limit, so a slow reader cannot keep the turn, and its lock, waiting. `done` is
# sent only when `reply` has ended, which is after the thread is saved. So `done` tells the client
# that the turn is on disk.

# %% [markdown] minutes=4
# ## When two messages arrive at once, one is lost
#
# A customer presses Enter twice, or has two tabs open. Each turn loads the thread's latest checkpoint,
# adds to it and saves it. LangGraph does not stop two from doing so at once.
#
# This is a **race**: a bug that appears only when two pieces of work overlap. To test one, arrange
# the overlap yourself. The scripted model stops at a `PAUSE` word until we release it, so the
# second message is sure to arrive in the middle of the first. `customer` is a small client from the
# project's `tests/harness.py`. Two messages are sent, and both are answered. How many will the
# history hold?

# %%
service = project.running()
ana, pause = service.customer(), service.hold("PAUSE")

try:
    print("Messages before:", len(ana.history()))
    first = ana.meanwhile(ana.say, f"Is the parcel late {pause}?")
    service.until(lambda: pause in str(service.calls()), "The model was never called.")
    second = ana.meanwhile(ana.say, "Can it be cancelled?")
    service.allow_a_race()
    service.release(pause)
    first.result(), second.result()
    for role, text in ana.history():
        print(f"{role}: {text.replace(f' {pause}', '')}")
except AssertionError as refusal:  # until milestone 1 is done
    print(refusal)

# %% [markdown]
# It should hold four: two questions and two answers. Until milestone 3 is done, one question and
# its answer vanish, with no error anywhere. The second turn has to wait for the first, on a
# **lock**. What should one lock cover?
#
# | One lock for each | What it costs |
# |---|---|
# | Service | Every customer waits for the slowest model call |
# | User | A user's two threads cannot be answered at once. In return, the same lock orders their writes and guards their erasure |
# | Thread | The least waiting, but memories belong to the user, so they need a second lock, and two locks can **deadlock**: two tasks each hold one, and wait for ever for the other |
#
# `service.py` uses one lock for each user. If you choose otherwise, change it there too.

# %% [markdown] exercise="in-turn" minutes=10 bug=true
# ### A lock that stops nobody
#
# Mend `Locks.hold` in `assistant/locks.py`, so that a second caller with the same name waits until
# the first has left its block, even by an exception. Callers with other names must not wait.
#
# The check runs one process. To make the lock work across several processes, also enter
# `self.between_workers(name)` with `async with`. That method is written for you. Think about what
# your design keeps in memory after a million users have called.

# %% role="starter"
project.show_gaps("in-turn")

# %% role="answer"
project.show_answer("in-turn")

# %% role="check"
check("in-turn", project)

# %% [markdown] role="commentary"
# `self.local` is a `WeakValueDictionary`, so a lock disappears when nobody holds or awaits it. The
# local lock comes first because a worker has one connection for all its advisory locks, and Postgres
# lets a connection take the same lock twice.

# %% [markdown] minutes=3
# ## Users can correct only what they can see
#
# A memory will sometimes be wrong or unwelcome, and its owner is the one who can tell. The service's
# page shows each memory beside the chat, from `GET /memories`. Facts are saved after the reply, so for
# a moment the list is behind. What should a request that arrives in that moment get?
#
# | The listing could | What it costs |
# |---|---|
# | Wait for the queued writes | Always complete, but as slow as the model |
# | Answer at once | Quick, but a fact that is on its way looks lost |
# | Answer at once, and say how many writes are `pending` | The page has to ask again. And you read two things, the memories and the queue: only one order makes `pending: 0` mean that the list is complete |
#
# The specification chooses the third. An export is different. It is rarely asked for and must be
# complete, so it can wait.

# %% [markdown] exercise="own-view" minutes=15
# ### A list and an export
#
# Write `remembered` and `export` in `assistant/service.py`, as `SPEC.md` describes `GET /memories`
# and `GET /export`. The export's layout is yours, so long as it has every memory with its id, and
# the messages of every thread. `memories.py` and `threads.py` have what you need to read them, and
# `self.waiting(user)` lists the queued writes.

# %% role="starter"
project.show_gaps("own-view")

# %% role="answer"
project.show_answer("own-view")

# %% role="check"
check("own-view", project)

# %% [markdown] role="commentary"
# Read the queue first. If you read the memories first, a job could finish between the two reads,
# and you would return the old list with nothing pending. The page would stop asking, and never show
# the fact.

# %% [markdown] minutes=6
# ## A trace shows what a turn really did
#
# A **trace** is the record of one request's steps. When a reply is wrong, it tells you whether the
# memory was missing, was not found, or was found and ignored. The scripted model logs every call, so
# here is the trace of two turns: Ana tells a fact, and asks for advice in another thread. How many
# calls of the model is that, and in which does her town appear?

# %%
service = project.running()
ana, earlier = service.customer(), len(service.calls())

try:
    ana.say("Hello! I live in Oslo. Is the shop open?", thread="monday")
    ana.say("Should I get it delivered to where I live?", thread="tuesday")
except AssertionError as refusal:  # until milestone 1 is done
    print(refusal)

rows = [
    {"call": number, "for": call["kind"], "role": role, "text": text}
    for number, call in enumerate(service.calls()[earlier:], start=1)
    for role, text in call["messages"]
]
show_table(rows, title="What the scripted model was sent")

# %% [markdown]
# Three calls. The first is the reply, which has no notes yet. The second is lesson 16's gate, and it
# sees only the statement. In the third, Oslo comes back as a note, after the instructions, as in
# lesson 15.
#
# With a real model, `LANGSMITH_TRACING=true` and an API key send such a trace to LangSmith,
# LangChain's hosted tracing service, with no change to the code. A trace holds the user's words,
# and `DELETE /me`, the request that erases a user, does not delete it. Decide how long traces are
# kept before you turn them on.

# %% [markdown] minutes=4
# ## After `done`, a crash must not lose a fact
#
# Between call 1 and call 2, Ana has been told `done`, and her fact exists only as a queued write.
# As the project is given, that queue is a dictionary. It is lost when the process ends. Deploying a
# new version ends the process, and so does running out of memory, which gives no warning. `kill -9`
# does the same on purpose.
#
# The project has lesson 16's durable queue in `assistant/jobs.py`, and nothing uses it yet.
# `self.jobs.add(user)` makes sure that `run_job(user)` runs at least once.
#
# | The waiting message could be | What it costs |
# |---|---|
# | Saved as facts before `done` | Nothing to queue, but every reply waits for the gate. The specification rules it out |
# | An argument of the job | One write. But the queue keeps the text, where erasure must find it, and may run jobs out of order |
# | In the store, with a job that only names the user, as in lesson 16 | Two writes, and a crash can fall between them |
#
# For each pair of writes in your design, ask what is left if the process dies between them.

# %% [markdown] exercise="durable" minutes=25 bug=true
# ### A queue that dies with its process
#
# Mend `learn_later`, `catch_up` and `waiting` in `assistant/service.py`. After `done`, the message's
# facts must get saved even if the process is killed, with no new message to prompt it. They are saved
# once, in the order said, and the user's next message can use them. (`reply` starts with `catch_up`.
# How many of a user's messages can be waiting, then?)
#
# `Memories.commit` takes a list of `PutOp(namespace, key, value)`, and makes those writes in one
# transaction, so either all of them happen or none does. A value of `None` deletes. The check
# really kills your service, so it takes a few seconds.

# %% role="starter"
project.show_gaps("durable")

# %% role="answer"
project.show_answer("durable")

# %% role="check"
check("durable", project)

# %% [markdown] role="commentary"
# The job can be added first because it cannot start first: it needs the lock that the turn holds.
# The message leaves the store in the transaction that saves its facts, so a job that runs twice finds
# nothing the second time. "At least once" has become "exactly once".

# %% [markdown] minutes=3
# ## Forgetting a fact takes more than deleting its row
#
# Lesson 16 listed the places where one fact lives. Here the memory's item holds its vector and what
# it replaced, and there is no summary. Four places are left: the threads, their old checkpoints,
# the queue, and the free pages of SQLite's files, where deleted text stays (lesson 12).
# `Threads.rewrite` with `redacting.without` cleans a thread and its old checkpoints.
# `Database.scrub` cleans the files. The waiting message is wherever you put it, and `Jobs.erase`
# deletes only the rows of finished jobs. The order, and what may run meanwhile, is yours to decide.
#
# | If a job is already running, a deletion could | What it costs |
# |---|---|
# | Wait for the user's lock | The request takes as long as that job |
# | Leave a "deleted" mark that every writer checks | No waiting, but the mark is a record of the user, and one writer that forgets to check undoes it |
#
# A deletion can be killed halfway too. Which step of `forget` must come last, so that the memory is
# still listed after a crash, and the user can press its Forget button again? And what must `erase`
# keep until the threads are gone?

# %% [markdown] exercise="forgetting" minutes=35
# ### Forget one fact, and erase one user
#
# Write `forget` and `erase` in `assistant/service.py`.
#
# - `forget` returns `False` if the user has no memory with that id. Otherwise the fact, and those that
#   it replaced, are afterwards in no thread, table or prompt. The rest of each thread stays.
# - After `erase`, the user's text is in no table and no byte of SQLite's files. The user can sign
#   in again, and starts with nothing.
# - A write that was queued or running must not bring back the forgotten fact or the erased user's
#   data.

# %% role="starter"
project.show_gaps("forgetting")

# %% role="answer"
project.show_answer("forgetting")

# %% role="check"
check("forgetting", project)

# %% [markdown] role="commentary"
# The threads go before the items in both, because the items are how we find them. `erase` needs no
# `catch_up`: the waiting message is one of the user's items, and a job that comes later finds none.

# %% [markdown] minutes=12
# ## The program no longer needs the course
#
# Now be its customer. In a terminal, go to this notebook's folder and run the command below. It serves
# your project with the model that `COURSE_MODEL` selects, and prints two sign-in links.
#
# ```sh
# memory-course serve --project my-service
# ```
#
# Say "I live in Leeds", and watch the memory appear. Say that you moved to another town, and ask where
# you live in a new thread. Then press Forget and look at both threads. Open the second link, and see
# what Ben can learn about Ana. (The links are to 127.0.0.1. On a class's JupyterHub, do this part on
# your own computer.)
#
# A question about yourself is answered as in lesson 14: the model writes a draft, and then judges
# whether a memory supports it. Such a reply arrives in one piece, because it cannot be shown before
# it is checked. The service says "I don't know" less often than lesson 14 did. It has the model
# judge every draft, and if a draft is rejected it quotes a related memory. [That recalls
# more](../docs/service.md#with-a-real-model), but some of the quotations do not answer the
# question.
#
# The folder is yours to take. Its README has one command that tests it and one that serves it, with
# no course installed. Before you change it, add a test of your own to `tests/`, for a promise that
# your product needs. It is as short as this one:
#
# ```python
# def test_a_card_number_is_not_remembered(service):
#     ana = service.customer()
#     ana.say("My card is 4111 1111 1111 1111.")
#     assert ana.memories() == {}
# ```
#
# A scripted model shows that the parts work together, quickly and every time. It cannot show that
# the answers are good. For that, score a real model on sentences that you did not tune on, as in
# lesson 14.

# %% [markdown] minutes=20 extra=true
# ## Two workers need Postgres
#
# Here a **worker** is one whole process of the service, which answers requests and runs jobs on one
# CPU core. A second one shares none of the first's variables, so its `asyncio.Lock` is another lock
# and its copy of Ana's memories is another copy. Whatever they must agree on has to be in the
# database. `between_workers` takes an **advisory lock**: a lock on a number of your choosing, which
# Postgres keeps until you free it or your connection ends.
#
# Start a Postgres server, as in [Databases](../docs/databases.md), and run this in `my-service`. (In
# PowerShell, set the variable with `$env:`.) Each test of the service now runs a second time, against two
# workers that take requests by turns.
#
# ```sh
# TEST_POSTGRES_URL=postgresql://USER:PASSWORD@127.0.0.1/postgres python -m pytest
# ```
#
# Then take `between_workers` out of your `hold`, and predict which tests will fail. The README
# shows how to serve with two workers, and [the service's page](../docs/service.md#speed-and-size)
# says how much speed a second worker adds, and what would fail first at a million users.

# %% [markdown] minutes=3
# ## Key points
#
# - Take the user's identity only from a signed token, and build every namespace from that identity.
# - End every streamed reply with a `done` or an `error` event. Send `done` only when the turn is
#   saved on disk.
# - Give each user one lock, so that their messages, their memory writes and their erasure run one
#   at a time.
# - A process can die between any two writes. Order them so that a crash loses nothing, or make them
#   in one transaction.
# - Test each promise by causing the failure on purpose: pause the model, disconnect the client or
#   kill the process.
#
# You began with an agent that forgot everything, and you leave with one that remembers, and forgets
# when it is asked to. To make it your own, change its instructions, give it tools, and write twenty
# labelled questions to score it by.
#
# In the libraries' docs: [streaming](https://docs.langchain.com/oss/python/langchain/streaming),
# [FastAPI](https://fastapi.tiangolo.com/) and [DBOS's
# queues](https://docs.dbos.dev/python/tutorials/queue-tutorial).

# %% [raw] role="questions"
# - ask: A client receives three `token` events, and then the connection closes. What does it know?
#   options:
#     - text: That the reply was three tokens long
#       why: Only `done` says that a reply is whole.
#     - text: That the message was not answered
#       why: The turn goes on without its client, and may be in the history by now.
#     - text: Nothing yet, so it reads the thread or sends the message again with the same id
#       right: true
#       why: The id lets the service give the earlier reply, and not answer twice.
# - ask: Your locks are a dictionary of `asyncio.Lock`, and every test passes. You start a second worker. What happens?
#   options:
#     - text: Nothing changes, because Postgres has transactions
#       why: A turn is a read, a model call and a write, and no transaction spans them.
#     - text: When two messages arrive at once, one can be lost again
#       right: true
#       why: Each worker has its own dictionary, so each grants the lock.
#     - text: The workers deadlock
#       why: They cannot wait for each other. They do not know of each other's locks.
# - ask: The queue may run a job twice. Why is no fact saved twice?
#   options:
#     - text: The waiting message is deleted in the transaction that saves its facts
#       right: true
#       why: Either both happened or neither did, so a second run finds all the work or none.
#     - text: The job holds the user's lock
#       why: That stops two runs at once, and not one after the other.
#     - text: The queue notes that the job has finished
#       why: It notes that afterwards, and the process can die in between.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "I edit the notebook." The work is in the project's files, and a check reads what was last
#   saved. Learners hand in the folder `my-service`, which `memory-course grade` judges with the
#   course's own tests.
# - "The token is encrypted." It is only signed, so anyone can read it. Decode one in front of the
#   class.
# - "Async code has no races, as there is one thread." At any `await`, another turn can run and
#   change the same data.
# - "A lock inside a lock is safe." A task cannot take an `asyncio.Lock` that it already holds. A
#   method that holds the user's lock and calls `run_job` waits for itself, and the check reports a
#   request with no answer.
#
# ### What to cut
#
# If you have one hour, do milestones 1 to 3. They give a service that chats and remembers. To skip
# a milestone, paste the code that `project.show_answer(ID)` prints into the project's files, where
# `ID` is its name, such as `"streaming"`. If learners have not used `asyncio` tasks, do milestone 2
# together. Demonstrate the Extra section on two workers yourself.
#
# ### Discussion
#
# **Where did your designs differ?** Compare two answers to milestone 5. For each, name a line after
# which a crash would be worst, and say what would be left.
#
# **What does erasure not reach?** It does not reach backups, logs, traces or the model's provider.
# What would you tell the customer, and what would you change so that you could tell them something
# better?

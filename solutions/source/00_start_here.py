# ---
# jupyter:
#   course:
#     title: Start here
#     summary: How the course works, and which parts of it are real.
#     objectives:
#       - check an exercise, open a hint, and carry on another day
#       - say what the offline model can and cannot do, and switch to a real one
#     prerequisites: []
# ---

# %% [markdown] minutes=2 essential=true
# ## A chat model forgets everything
#
# Click the cell below and press **Shift+Enter** to run it. It needs no API key and no network. It
# tells a chat model a name, and then asks for the name back.

# %%
from course_utils import check, get_chat_model

model = get_chat_model()

print(model.invoke("My name is Ana.").text)
print(model.invoke("What is my name?").text)

# %% [markdown]
# Each call stands alone, for this model and for every hosted one. An assistant that seems to
# remember you is a program that saves what you said and shows it to the model again. This course
# teaches you to write that program, with LangChain and LangGraph.

# %% [markdown] minutes=1 essential=true
# ## Every exercise checks itself
#
# An exercise is a task, a cell to edit, and a `check` that runs your code on data of its own. The
# check answers in one of four ways: **Not attempted**, **Not yet** (with what it tried and what it
# got), **Your code crashed** (with the input and the line), or **Correct**. Until you pass, there
# is a hint folded under the message. Click it to open it: inside is the next hint, and after the
# third comes the solution.

# %% [markdown] exercise="first-message" minutes=2
# ### Your first check
#
# A conversation is a list of messages, and a message can be a plain dictionary with two entries:
# `"role"` says who spoke, and `"content"` is the text. Make `user_message` return a message whose
# role is `"user"`.
#
# First run the next two cells unchanged, to see what the check says. Then edit and run them again.


# %% role="starter"
def user_message(text: str) -> dict:
    raise NotImplementedError("replace this line with your code")


# %% role="answer"
def user_message(text: str) -> dict:
    return {"role": "user", "content": text}


# %% role="check"
check("first-message", user_message)

# %% [markdown] role="commentary"
# The other roles are `"assistant"` for the model's replies, `"system"` for your instructions to
# it, and `"tool"` for the results of functions that it asked you to run.

# %% [markdown] minutes=2 essential=true
# ## Everything is real except the chat model
#
# You will use the same libraries as in production, and they really save, search and lose data.
# The chat model is a **stand-in**: a few rules that understand simple English, such as "I live in
# Oslo", "Where do I live?" and "Forget my city".
#
# ```mermaid
# flowchart LR
#     you["Your code<br>real"] --> loop["LangChain and LangGraph<br>real"]
#     loop --> model["Chat model<br>STAND-IN"]
#     loop --> data[("Databases and search<br>real")]
# ```
#
# It shares the one property of a real model that matters here: it knows only what it is sent. If
# your memory code is broken, the answer is gone. Send both sentences in one call and it can answer:

# %%
conversation = [
    {"role": "user", "content": "My name is Ana."},
    {"role": "assistant", "content": "Hello."},
    {"role": "user", "content": "What is my name?"},
]
print(model.invoke(conversation).text)

# %% [markdown]
# It does not reason, and it does not obey instructions written in prose. Where that matters, the
# lesson says so. [Its page in the manual](../docs/offline-model.md) lists what it understands.

# %% [markdown] minutes=1
# ## One setting switches to a real model
#
# You can take the whole course offline. To use a real model, go up one folder in the file
# browser, rename `.env.example` to `.env` (right-click, **Rename**), and set one of these in it:
#
# | For | Put in `.env` |
# |---|---|
# | [A model on your own CPU](../docs/local-model.md), free and with no account | `COURSE_MODEL=local`. That page has the command that downloads the model and writes this line for you |
# | OpenAI, which charges for each call | `COURSE_MODEL=openai:gpt-6-luna` and `OPENAI_API_KEY=...` |
# | Ollama, if you have it | `COURSE_MODEL=ollama:qwen3`, or another model that can call tools |
#
# Then run the notebook again from its first cell. An API key alone never switches the model, and checks
# always run offline. [Real models](../docs/models.md) has the details.

# %% [markdown] minutes=1
# ## The course has three parts
#
# **Short-term memory** is the conversation so far. **Long-term memory** is what an assistant still
# knows in the next conversation: facts, past experiences, and instructions on how to behave. The rows
# of this map are those kinds of memory, and the last row puts them together. Each column is a part of
# the course.
#
# ![A map of the course. Short-term memory is in lessons 01, 08 and 15. Long-term facts are in lessons 01 to 05, 07 to 09, 14 and 16. Experiences are in lesson 10, and instructions in 10 and 11. Lessons 06, 12, 13 and 17 work on a whole system.](../docs/images/map.svg)
#
# Part I teaches the core, and ends in a project. Part II solves the problems that real users bring,
# one at a time. Part III joins those solutions into one service, which is yours to keep. You can skip
# any section headed **Extra**. If you meet a word that you do not know, look in the
# [glossary](../docs/glossary.md). When you plan an assistant of your own, read
# [Choosing a design](../docs/choosing.md).
#
# <!-- syllabus -->

# %% [markdown] minutes=1
# ## Tomorrow, run the cells above
#
# A saved notebook keeps your code and its outputs. It does not keep variables: those live in the
# **kernel**, the Python process behind the notebook, and tomorrow's kernel starts empty.
#
# So to carry on, start the course as you did today. It opens the lesson that you are in. Click your
# exercise and press **Run the cells above**, in the toolbar at the top of the notebook. (The menu
# has it too: **Run > Run All Above Selected Cell**.)
#
# Each check saves its result. This cell lists them, with a link to your next exercise.

# %%
from course_utils import show_progress

show_progress()

# %% [raw] role="questions"
# - ask: You call a hosted chat model twice. What does the second call know about the first?
#   options:
#     - text: Everything, if you use the same API key
#       why: An API key says who pays. It carries no conversation.
#     - text: Only what the second request includes
#       right: true
#       why: >-
#         The model reads what it is sent and nothing else. Even a service that keeps conversations
#         for you works by sending the saved messages again.
# - ask: The offline model says that it does not know your name. What is the likely cause?
#   options:
#     - text: The name was not in what it was sent
#       right: true
#       why: It keeps nothing between calls, so look at what your code passed in.
#     - text: It has not been trained on your name yet
#       why: Talking to a model does not train it, whether it is a stand-in or real.

# %% [markdown] role="instructor"
# ### Misconceptions
#
# - "The chat app I use remembers me, so models remember." The app remembers, with the methods that this course teaches.
# - "Offline means that it is all fake." Only the chat model is. Lesson 01 takes the store away and
#   the answer goes with it.
# - Editing a cell without running it, so that the check sees the old code. Watch for this now.
#
# ### What to cut
#
# Switching to a real model. In a class, keep everyone offline, so that all screens match yours.
#
# ### Discussion
#
# **Why not send the model everything the user has ever said?** For a while you can. It costs more
# with every turn, it eventually exceeds what the model accepts, and old statements contradict new
# ones. Lesson 13 measures the cost.

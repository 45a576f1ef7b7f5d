"""Serve the project with scripted stand-ins for its models. `harness.py` runs this.

The chat model repeats the last message, passes every fact and turns down every draft. A word in the
message makes it misbehave:

    FAIL      it raises after its first word
    HANG      it never answers, and the server's clock jumps a minute so that no test has to wait
    PAUSE-x   it stops after its first word, until the test releases PAUSE-x
    LINGER-x  it replies at once, but holds back its verdict on the message until the release
"""

import asyncio
import gc
import json
import os
import re
import socket
import threading
import zlib
from pathlib import Path

import uvicorn
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import agenerate_from_stream
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.runnables import RunnableLambda


class ScriptedModel(BaseChatModel):
    folder: Path | None = None  # where it logs its calls, and looks for releases
    metadata: dict = {"label": "scripted stand-in (not a language model)"}  # noqa: RUF012

    @property
    def _llm_type(self):
        return "scripted"

    def _generate(self, *args, **kwargs):
        raise RuntimeError(
            "The model was called with `invoke`, which stops every other user's turn."
        )

    async def _agenerate(self, messages, *args, **kwargs):
        return await agenerate_from_stream(self._astream(messages))

    async def _astream(self, messages, *args, **kwargs):
        self._log("reply", [(message.type, message.text) for message in messages])
        text = messages[-1].text
        if "HANG" in text:
            asyncio.get_running_loop().skipped += 60
            await asyncio.Event().wait()
        yield ChatGenerationChunk(message=AIMessageChunk("Heard: "))
        if "FAIL" in text:
            raise RuntimeError("The provider refused the key sk-scripted.")
        await self._released("PAUSE", text)
        for word in re.findall(r"\S+\s*", text):
            yield ChatGenerationChunk(message=AIMessageChunk(word))

    def with_structured_output(self, schema, **options):
        async def judge(prompt):
            self._log("verdict", [("human", prompt)])
            await self._released("LINGER", prompt)
            return schema(answer="No" if "Hypothesis" in prompt else "Yes")

        return RunnableLambda(judge)

    async def _released(self, kind, text):
        for word in re.findall(rf"{kind}-\w+", text):
            while not (self.folder / word).exists():
                await asyncio.sleep(0.01)

    def _log(self, kind, messages):
        if self.folder:
            with (self.folder / "calls.jsonl").open("a", encoding="utf-8") as file:
                file.write(json.dumps({"kind": kind, "messages": messages}) + "\n")


class WordEmbeddings(Embeddings):
    """A stand-in for which texts are alike only if they share words."""

    def embed_query(self, text):
        vector = [0.0] * 256
        for word in re.findall(r"\w{3,}", text.lower()):
            vector[zlib.crc32(word.encode()) % 256] += 1
        return vector

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]


class SkippingLoop(asyncio.SelectorEventLoop):
    skipped = 0

    def time(self):
        return super().time() + self.skipped


def run(app):
    """Print a port of 127.0.0.1 and serve on it, for as long as whoever started this lives."""
    threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(listener.getsockname()[1], flush=True)
    os.dup2(2, 1)  # what the project prints belongs in the log
    server = uvicorn.Server(uvicorn.Config(app(), log_level="warning", timeout_keep_alive=86_400))
    with asyncio.Runner(loop_factory=SkippingLoop) as runner:
        runner.run(server.serve([listener]))


def project():
    gc.disable()  # importing makes no garbage, and is quicker without the search for it
    from assistant.app import create_app
    from assistant.settings import Settings

    gc.freeze()
    gc.enable()
    folder, secret, url, seconds = json.loads(os.environ["SCRIPTED"])
    settings = Settings(secret, Path(folder, "data"), url, seconds)
    return create_app(ScriptedModel(folder=Path(folder)), WordEmbeddings(), settings)


if __name__ == "__main__":
    run(project)

"""The routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request
from fastapi import Path as InPath
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, StreamingResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from pydantic import BaseModel, Field
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from assistant import streaming
from assistant.database import Database, open_sqlite
from assistant.identity import label, user_in
from assistant.memories import require_same_embeddings
from assistant.service import Service
from assistant.settings import BODY_BYTES, MESSAGE_CHARACTERS, Settings

NO_NUL = r"^[^\x00]*[^\x00\s][^\x00]*$"  # and not blank. Postgres cannot store that character.
routes = APIRouter()


def create_app(model: BaseChatModel, embeddings: Embeddings, settings: Settings) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with _open(settings) as database:
            await require_same_embeddings(database.store, embeddings)
            service = Service(model, embeddings, database, settings.model_seconds)
            async with service.jobs.running(database.jobs_url):
                app.state.service, app.state.secret = service, settings.secret
                yield
                await asyncio.gather(*streaming.turns)

    app = FastAPI(title="Support assistant", lifespan=lifespan, openapi_url=None)
    app.include_router(routes)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=BODY_BYTES)
    app.add_exception_handler(RequestValidationError, _refusal)
    return app


def _open(settings: Settings) -> AbstractAsyncContextManager[Database]:
    if not settings.database_url:
        return open_sqlite(settings.data)
    from assistant.postgres import open_postgres

    return open_postgres(settings.database_url)


async def _refusal(request: Request, error: Any) -> JSONResponse:
    """FastAPI's own reply repeats the input, and fails on text that is not valid Unicode."""
    problem = error.errors()[0]
    is_blank = problem["type"] == "string_pattern_mismatch"
    reason = "It must not be blank, or hold a NUL character" if is_blank else problem["msg"]
    return JSONResponse({"detail": f"{problem['loc'][-1]}: {reason}."}, 422)


async def _user(
    request: Request,
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))],
) -> str:
    if not (user := bearer and user_in(bearer.credentials, request.app.state.secret)):
        raise HTTPException(401, "Sign in again.", {"WWW-Authenticate": "Bearer"})
    return label(user)


User = Annotated[str, Depends(_user)]
Name = Annotated[str, InPath(max_length=200, pattern=NO_NUL)]


class Message(BaseModel):
    text: str = Field(max_length=MESSAGE_CHARACTERS, pattern=NO_NUL)
    id: str | None = Field(default=None, max_length=200, pattern=NO_NUL)  # makes a retry safe


@routes.post("/threads/{thread}/messages")
async def say(request: Request, user: User, thread: Name, message: Message) -> StreamingResponse:
    reply = request.app.state.service.reply(user, thread, message.text, message.id)
    unbuffered = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(streaming.events(reply), 200, unbuffered, "text/event-stream")


@routes.get("/threads")
async def threads(request: Request, user: User) -> dict[str, Any]:
    return {"threads": await request.app.state.service.threads(user).names()}


@routes.get("/threads/{thread}")
async def history(request: Request, user: User, thread: Name) -> dict[str, Any]:
    return {"messages": await request.app.state.service.history(user, thread)}


@routes.get("/memories")
async def memories(
    request: Request,
    user: User,
    limit: Annotated[int, Query(ge=1, le=1_000)] = 100,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> dict[str, Any]:
    return await request.app.state.service.remembered(user, limit, offset)


@routes.delete("/memories/{id}", status_code=204)
async def forget(request: Request, user: User, id: Name) -> None:
    if not await request.app.state.service.forget(user, id):
        raise HTTPException(404, "You have no such memory.")


@routes.get("/export")
async def export(request: Request, user: User) -> dict[str, Any]:
    return await request.app.state.service.export(user)


@routes.delete("/me", status_code=204)
async def erase(request: Request, user: User) -> None:
    await request.app.state.service.erase(user)


@routes.get("/health")
async def health(request: Request) -> dict[str, str]:
    service = request.app.state.service
    try:
        await asyncio.wait_for(service.store.aget(("service",), "embeddings"), 5)
    except Exception:
        raise HTTPException(503, "The database does not answer.") from None
    return {"model": (service.model.metadata or {}).get("label", service.model.get_name())}


@routes.get("/")
@routes.get("/page.{kind}")
async def page(kind: Literal["html", "css", "js"] = "html") -> FileResponse:
    policy = {
        "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"
    }
    return FileResponse(Path(__file__).with_name(f"page.{kind}"), headers=policy)

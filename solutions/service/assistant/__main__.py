"""Make the service from the environment: `python -m assistant`, or uvicorn with `app`."""

import argparse
import os
import secrets
import sys
from pathlib import Path

from fastapi import FastAPI
from langchain.chat_models import init_chat_model
from langchain.embeddings import init_embeddings

from assistant.app import create_app
from assistant.offline import StandIn, WordLlama
from assistant.running import serve
from assistant.settings import Settings, SetupError


def setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def app(secret: str = "") -> FastAPI:
    """Workers must share a secret, so none is made up here."""
    seconds = setting("MODEL_SECONDS") or "60"
    if not seconds.replace(".", "", 1).isdecimal():
        raise SetupError(f"MODEL_SECONDS must be a number, not {seconds!r}.")
    data, url = Path(setting("DATA_DIR") or "data"), setting("DATABASE_URL")
    settings = Settings(secret or setting("SERVICE_SECRET"), data, url, float(seconds))
    chat, embed = setting("MODEL"), setting("EMBEDDINGS")
    try:
        model = init_chat_model(chat, metadata={"label": chat}) if chat else StandIn()
        embeddings = init_embeddings(embed) if embed else WordLlama()
    except Exception as error:  # each provider has its own for a missing key
        raise SetupError(f"MODEL or EMBEDDINGS cannot be used: {error}") from None
    return create_app(model, embeddings, settings)


def main() -> None:
    parser = argparse.ArgumentParser("python -m assistant", description="Serve on 127.0.0.1.")
    parser.add_argument("--port", type=int, default=8000, help="0 for any that is free")
    port = parser.parse_args().port
    secret = setting("SERVICE_SECRET") or secrets.token_urlsafe(32)
    try:
        serve(app(secret), secret, port)
    except SetupError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()

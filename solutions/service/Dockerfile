FROM python:3.13-slim
WORKDIR /app
COPY pyproject.toml .
COPY assistant assistant
RUN pip install --no-cache-dir . && useradd assistant && install -d -o assistant /data
USER assistant
ENV DATA_DIR=/data
VOLUME /data
EXPOSE 8000
# Inside the container only: `docker run -p` decides who can reach it.
CMD ["uvicorn", "assistant.__main__:app", "--factory", "--host", "0.0.0.0"]

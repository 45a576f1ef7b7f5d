"""Lesson 08's server sections, which validation leaves out, run on real servers."""

import nbformat

from course_utils import index_config, open_store
from course_utils.catalog import find_lesson
from course_utils.settings import SEALED
from drivers.notebooks import read, run
from tests.support.servers import emptied_redis, new_postgres_database


def run_twice_each(folder, **urls):
    """What the cells that name these settings show, when each is run twice in a row."""
    notebook = read("solutions", find_lesson("08"))
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    on_server = {source for source in code if any(name in source for name in urls)}
    notebook.cells = [
        nbformat.v4.new_code_cell(source)
        for source in code
        for _ in range(2 if source in on_server else 1)
    ]
    run(notebook, folder, urls | {SEALED: "0"})
    outputs = [out for cell in notebook.cells if cell.source in on_server for out in cell.outputs]
    assert not [out for out in outputs if out.get("name") == "stderr"]
    return "".join(out.get("text") or out["data"]["text/plain"] for out in outputs)


def test_the_postgres_sections(tmp_path):
    with new_postgres_database() as url:
        shown = run_twice_each(tmp_path, POSTGRES_URL=url)
        from langgraph.checkpoint.postgres import PostgresSaver

        # The kernel has ended, so whatever is found here is in the database.
        with open_store(url, index=index_config()) as store:
            assert store.search(("users", "ana", "memories"), query="puppy")[0].key == "dog"
            assert "Oslo" in str([item.value for item in store.search(("users", "ana", "facts"))])
            assert store.list_namespaces(max_depth=1) == [("users",)]
        with PostgresSaver.from_conn_string(url) as saver:
            assert saver.get({"configurable": {"thread_id": "tuesday"}})
    assert "is not set" not in shown and url not in shown
    assert "PostgresStore: " in shown
    assert "Oslo" in shown.partition("From Postgres:")[2].splitlines()[0]
    assert "finds 9 | careful" in shown


def test_the_redis_section(tmp_path):
    with emptied_redis() as url:
        shown = run_twice_each(tmp_path, REDIS_URL=url)
        with open_store(url, index=index_config()) as store:
            assert sorted(item.key for item in store.search(())) == ["dog", "job"]
    assert "is not set" not in shown and url not in shown
    assert "RedisStore: {'text': 'My dog is called Rex.'}" in shown
    assert "AsyncRedisStore: ['dog', 'job']" in shown
    assert shown.count("| unsafe") == 2 * 2

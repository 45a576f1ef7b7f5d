"""What `open_store` does on a real Redis, beyond what it does everywhere."""

import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
import redis

from course_utils import CourseError, StubEmbeddings, open_store
from tests.support.servers import emptied_redis, server_url

STUB = {"embed": StubEmbeddings(), "dims": 256, "fields": ["text"]}


@pytest.fixture
def url():
    with emptied_redis() as url:
        yield url


def test_a_redis_without_its_modules():
    url = server_url("TEST_PLAIN_REDIS_URL")
    with pytest.raises(CourseError, match=r"search and JSON modules.*redis:8"), open_store(url):
        pass
    with redis.Redis.from_url(url) as client:
        assert client.dbsize() == 0


@pytest.mark.parametrize("login", [":hunter2@", ""])
def test_a_wrong_or_missing_password(url, login):
    wrong = url.replace(f":{urlsplit(url).password}@", login)
    with pytest.raises(CourseError, match="user name or the password") as caught, open_store(wrong):
        pass
    assert "hunter2" not in str(caught.value)


def test_fixed_width_lower_case_ids_support_put_get_search_and_ttl(url):
    places = [("users", f"u{number:04}", "facts") for number in (1, 10, 100)]
    with open_store(url, index=STUB) as store:
        for place in places:
            store.put(place, "drink", {"text": "old"})
            store.put(place, "drink", {"text": f"tea for {place[1]}"})
            store.put(place, "code", {"text": "a door code"}, ttl=1 / 60)
        time.sleep(1.2)
        for place in places:
            assert store.get(place, "drink").value == {"text": f"tea for {place[1]}"}
            assert store.get(place, "code") is None
            for query in (None, "tea"):
                found = store.search(place[:2], query=query)
                assert [(item.namespace, item.key) for item in found] == [(place, "drink")]


def test_eight_first_opens_at_once(url):
    def write(number):
        with open_store(url, index=STUB) as store:
            store.put(("all",), str(number), {"text": "here"})
            return store.get(("all",), str(number))

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(write, range(8)))

"""Milestone 1: only a valid token gets in, and it gets in to one user's data."""

import secrets
import time

import jwt

ROUTES = [
    ("GET", "/threads"),
    ("GET", "/threads/main"),
    ("POST", "/threads/main/messages"),
    ("GET", "/memories"),
    ("DELETE", "/memories/any"),
    ("GET", "/export"),
    ("DELETE", "/me"),
]


def test_a_valid_token_gets_in(service):
    assert service.customer().history() == [], "A new user's thread should be empty."


def test_every_other_token_gets_401(service):
    good = {"sub": "ana", "exp": time.time() + 600}
    tokens = {
        "no token": None,
        "a token that is not a JWT": "let-me-in",
        "a token signed with another secret": jwt.encode(good, secrets.token_hex(32), "HS256"),
        "a token signed with HS512": jwt.encode(good, service.secret, "HS512"),
        "an unsigned token (`alg: none`)": jwt.encode(good, None, "none"),
        "a token that expired an hour ago": service.token("ana", exp=time.time() - 3600),
        "a token with no `exp`": jwt.encode({"sub": "ana"}, service.secret, "HS256"),
        "a token with no `sub`": jwt.encode({"exp": good["exp"]}, service.secret, "HS256"),
        "a token whose `sub` is empty": service.token(""),
    }
    for what, token in tokens.items():
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        for method, path in ROUTES:
            url = service.address() + path
            status = service.http.request(
                method, url, headers=headers, json={"text": "hi"}
            ).status_code
            assert status == 401, f"I sent {method} {path} with {what}. Expected 401, got {status}."


def test_users_whose_names_look_alike_share_nothing(service):
    names = ["a.b@x.org", "a_b@x.org", "a-b@x.org", "ab@x.org", "A.b@x.org", "a%", "安娜", "安妮"]
    start = secrets.token_hex(3)
    for number, name in enumerate(names):
        customer = service.customer(start + name)
        assert customer.history() == [], (
            f"The user ending in {name!r} had said nothing, and the thread 'main' held "
            f"{customer.history()}. Two names have one label."
        )
        customer.say(f"Is this number {number}?")
        assert len(customer.history()) == 2, f"The user ending in {name!r} lost their own thread."

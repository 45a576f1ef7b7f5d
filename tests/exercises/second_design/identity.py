"""Who is calling. A signed token is the only evidence."""

import time

import jwt


def make_token(user: str, secret: str, seconds: int = 12 * 3600) -> str:
    """In a product, your sign-in system does this."""
    return jwt.encode({"sub": user, "exp": int(time.time()) + seconds}, secret, "HS256")


def user_in(token: str, secret: str) -> str | None:
    """The user whom a valid token names, or else None."""
    try:
        claims = jwt.decode(token, secret, ["HS256"], options={"require": ["exp", "sub"]})
    except jwt.InvalidTokenError:
        return None
    return claims["sub"] or None


def label(name: str) -> str:
    """What stands for a user's or a thread's name in the database. No two names may share one."""
    # Hexadecimal can be read back by an operator. JSON allows lone surrogates, so a name may too.
    return name.encode("utf-8", "surrogatepass").hex()

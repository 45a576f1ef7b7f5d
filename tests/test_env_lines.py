"""A line of `.env` that names a setting sets it, or is refused by its number."""

import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from course_utils import CourseError, setting
from course_utils.env_lines import NAMES
from course_utils.local.env_file import write_setting

ROOT = Path(__file__).parent.parent
SAME = [
    "export {n}={v}",
    '{n} = "{v}"  # mine',
    "'{n}'='{v}'",
    "\u200b{n}\u200b={v}\u2060",
    "\ufeff{n}=\u202a{v}\u200d",
    "\xa0{n}\xa0=\xa0{v}\xa0",
    "{n}={v}\n{n}={v}",
    "{n}=\n{n}={v}",
    "{n}={v}\n\u200b# {n}=other",
]
REFUSED = [
    '$env:{n}="{v}"',
    '$Env:{n} = "{v}"',
    '"{n}={v}"',
    '"{n}={v}" ',
    "'{n}={v}'",
    '"{n}"="{v}"',
    "set {n}={v}",
    'set "{n}={v}"',
    'setx {n} "{v}"',
    "EXPORT {n}={v}",
    "{n}: {v}",
    "{n}:={v}",
    "{n}=={v}",
    "{n}＝{v}",
    "{n} {v}",
    'os.environ["{n}"] = "{v}"',
    "process.env.{n}={v}",
    "%env {n}={v}",
    "{n}=“{v}”",
    "{n}=‘{v}’",
    "“{n}={v}”",
    '{n}={v}"',
    "{n}={v};",
    '{n}="{v}";',
    "{n}={v},",
    "• {n}={v}",
    "•{n}={v}",
    "-{n}={v}",
    "1.{n}={v}",
    "`{n}={v}`",
    "`{n}`={v}",
    "{n}=`{v}`",
    "**{n}**={v}",
    "//{n}={v}",
    "{n}={v} COURSE_TIMEOUT=5",
    "{n}={v};OTHER=5",
    '{n}="{v} COURSE_TIMEOUT=5"',
    "OTHER=1 {n}={v}",
    "OTHER=1{n}={v}",
    "OTHER=1\\n{n}={v}",
    'OTHER="open\n{n}={v}\nLAST=x"',
    'OTHER="open\n{n}="{v}"',
    '{n}="{v}\nOTHER=x"',
]


def write(text):
    Path(".env").write_bytes(text.encode())


def refusal(name="COURSE_MODEL"):
    with pytest.raises(CourseError) as caught:
        setting(name)
    return str(caught.value).replace(str(Path.cwd()), "")


@pytest.mark.parametrize("form", SAME)
def test_a_line_that_means_the_same_is_read_and_can_be_replaced(form):
    write(form.format(n="COURSE_MODEL", v="ollama:qwen3"))
    assert setting("COURSE_MODEL") == "ollama:qwen3"
    write_setting(Path(".env"), "COURSE_MODEL", "local")
    assert setting("COURSE_MODEL") == "local"
    assert "qwen3" not in Path(".env").read_text(encoding="utf-8")


@pytest.mark.parametrize("form", REFUSED)
def test_any_other_is_refused_by_its_number_and_never_edited(form):
    write(text := "# mine\r\n\r\n" + form.format(n="OPENAI_API_KEY", v="hush-hush"))
    assert refusal().startswith("Line 3 of ") and "hush" not in refusal()
    with pytest.raises(CourseError, match="Line 3 of "):
        write_setting(Path(".env"), "COURSE_MODEL", "local")
    assert Path(".env").read_bytes() == text.encode()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('$env:COURSE_MODEL="local"', "write just COURSE_MODEL=value"),
        ("COURSE\\_MODEL=local", "write just COURSE_MODEL=value"),
        ("A='x\n\nCOURSE_MODEL=b\nB=y'", "Line 1 .* swallows COURSE_MODEL on line 3"),
    ],
)
def test_the_cure(text, words):
    write(text)
    assert re.search(words, refusal())


def test_curly_quotes_in_a_windows_code_page():
    Path(".env").write_bytes("COURSE_MODEL=“local”".encode("cp1252"))
    assert "save the file again as UTF-8" in refusal()


@pytest.mark.parametrize(
    ("written", "value"),
    [
        (r'"local:C:\new\a.gguf"', r"local:C:\new\a.gguf"),
        (r'"local:\\nas\team\b.gguf"', r"local:\\nas\team\b.gguf"),
        (r"'local:\\nas\team\b.gguf'", r"local:\\nas\team\b.gguf"),
        (r'"local:C:\\new\\a.gguf"', r"local:C:\new\a.gguf"),
        (r'local:"C:\my models\a.gguf"', r'local:"C:\my models\a.gguf"'),
        ("local:مدل\u200cها/a\xa0b.gguf", "local:مدل\u200cها/a\xa0b.gguf"),
        ("local:Ana's/a.gguf", "local:Ana's/a.gguf"),
        ('"ends;"', "ends;"),
        ("c2VjcmV0QQ==", "c2VjcmV0QQ=="),
        (r'{"stop": ["\n", " A="]}', r'{"stop": ["\n", " A="]}'),
        (r'"{\"a\":\n1}"', '{"a":\n1}'),
        ("'{\n  \"a\": 1\n}'", '{\n  "a": 1\n}'),
    ],
)
def test_a_value_is_kept_whole(written, value):
    write(f"COURSE_MODEL={written}")
    assert setting("COURSE_MODEL") == value


@pytest.mark.parametrize(
    "line",
    [
        "# COURSE_MODEL=other",
        '  #$env:COURSE_MODEL="other"',
        "A=1  # COURSE_MODEL=other",
        "MY_COURSE_MODEL=other",
        "REDIS_URL_2=x;",
        "app.redis_url=x",
        "CACHE=${REDIS_URL}/1",
        "CACHE=${REDIS_URL:=x}",
        "WHICH=OPENAI_API_KEY",
        'ARGUMENTS="-e OPENAI_API_KEY=x"',
        "LINK=https://example.com/?a=1&hf_token=x",
        'PEM="-----BEGIN\nabc=\n-----END"',
        "A=1\nA=2",
        "$env:OTHER=“x”",
    ],
)
def test_comments_and_other_programs_lines_are_left_alone(line):
    write(f"{line}\nCOURSE_MODEL=local\n{line}")
    assert setting("COURSE_MODEL") == "local"


MARKS = ["", " ", "\t", "\xa0", "\u200b", '"', "'", "“", "”", "`", ";", ",", "*"]
BEFORE = [*MARKS, "$env:", "set ", "export ", "%env ", "- ", "•", "(", "A=1 ", "A=", 'A="\n']


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=400)
@given(
    name=st.sampled_from(NAMES),
    before=st.lists(st.sampled_from(BEFORE), max_size=2).map("".join),
    equals=st.sampled_from(["=", "=", " = ", ": ", '"]=', "=\u200b", "==", " "]),
    marks=st.tuples(st.sampled_from(MARKS), st.sampled_from(MARKS)),
    after=st.sampled_from(["", "\n", "\r\nB=2", '\nB=2"', " # why", " B=2"]),
)
def test_a_setting_is_read_right_or_refused(name, before, equals, marks, after):
    write(f"{before}{name}{equals}{marks[0]}hush{marks[1]}{after}")
    try:
        value = setting(name)
    except CourseError:
        assert re.match(r"Line \d of ", refusal(name)) and "hush" not in refusal(name)
    else:
        is_in_a_value = "A=" in before and ("=" not in equals or re.search("A=[\"']", before))
        assert value == "hush" or (value is None and is_in_a_value)


def test_every_setting_that_the_course_reads_is_known():
    sources = [*ROOT.glob("course_utils/**/*.py"), *ROOT.glob("solutions/source/*.py")]
    text = "".join(path.read_text(encoding="utf-8") for path in sources)
    read = re.findall(r'(?:\bsetting\(|_SETTING = |_number\()"([A-Z_]+)"', text)
    assert len(set(read)) > 10 and set(read) <= set(NAMES)


def test_each_line_of_the_example_works_once_its_mark_is_removed():
    example = (ROOT / ".env.example").read_text(encoding="utf-8")
    for name, value in re.findall(r"^# ([A-Z_]+)=(.*)$", example, re.MULTILINE):
        write(example.replace(f"# {name}={value}\n", f"{name}={value}\n"))
        assert name in NAMES and setting(name) == (value or None)

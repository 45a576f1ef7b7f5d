"""The whole site, built with no network, as a reader sees it in Chromium."""

import os
import re
import subprocess
import sysconfig
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from course_utils.authoring.syllabus import PARTS
from course_utils.catalog import find_lesson, lessons, material, solution_of
from course_utils.checking.notebook import checks_of
from course_utils.project.template import gaps
from drivers.lab import chromium, find_chromium
from drivers.notebooks import read
from drivers.site import LAPTOP, PHONE, reading
from tests.support.notebooks import network_cut_off

pytestmark = pytest.mark.browser

# What a page holds, read in one call. A drawn diagram is in a closed shadow root, so only its
# height shows.
SURVEY = """() => {
    const all = selector => [...document.querySelectorAll(selector)];
    return {
        ids: all("[id]").map(it => it.id),
        links: all("a[href]").map(it => it.href),
        pictures: [
            ...all("img").filter(it => !it.naturalWidth || !it.alt).map(it => it.src.slice(-60)),
            ...all(".mermaid-diagram").filter(it => it.offsetHeight < 50).map(() => "a diagram"),
        ],
        too_wide: document.documentElement.scrollWidth > innerWidth,
    };
}"""


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        pytest.skip("Chromium is not on PATH")
    with chromium() as started:
        expect.set_options(timeout=20_000)
        yield started


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    command = [Path(sysconfig.get_path("scripts"), "memory-course"), "build", "--site"]
    with network_cut_off(folder) as offline:
        variables = os.environ | offline
        subprocess.run([*command, folder / "course"], cwd=material(), env=variables, check=True)
    return folder / "course"


@pytest.fixture(scope="module")
def address(site):
    """The site in a folder of its host, as on GitHub Pages."""
    handler = partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        server.shutdown()


@pytest.fixture
def reader(browser, site):
    with reading(browser, site.as_uri()) as window:
        yield window
    assert window.faults == []


def faults_in(reader, folder):
    """Open every page in the folder, and list all that is wrong."""
    found, ids, links = [], {}, set()
    for path in sorted(folder.rglob("*.html")):
        name = path.relative_to(folder).as_posix()
        page = reader.open(name).evaluate(SURVEY)
        ids[name] = {"", *page["ids"]}
        links |= {(name, link) for link in page["links"]}
        wrong = [
            *reader.faults,
            *(f"lacks the picture or its text: {it}" for it in page["pictures"]),
        ]
        found += [f"{name} {fault}" for fault in wrong + ["is too wide"] * page["too_wide"]]
        reader.faults.clear()
    for name, link in sorted(links):
        target, _, section = unquote(link.removeprefix(f"{reader.address}/")).partition("#")
        works = (folder / target).is_file() and section in ids.get(target, {""})
        if not works and not link.startswith("https://"):
            found.append(f"{name} has a broken link to {link}")
    return found


def test_every_page_is_whole_on_a_laptop_from_a_server(browser, site, address):
    manual = {f"docs/{path.stem}.html" for path in material().glob("docs/*.md")}
    assert all((site / page).is_file() for page in manual)
    with reading(browser, address, LAPTOP, "light") as reader:
        assert faults_in(reader, site) == []


def test_every_page_is_whole_on_a_dark_phone_from_a_folder(browser, site):
    with reading(browser, site.as_uri(), PHONE, "dark") as reader:
        assert faults_in(reader, site) == []
        expect(reader.page.locator("body")).to_have_attribute("data-md-color-scheme", "slate")


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ('<a href="gone.html">a</a>', "broken link"),
        ('<a href="#gone">a</a>', "broken link"),
        ('<img src="gone.png" alt="a">', "lacks the picture"),
        ('<script src="ELSEWHERE/index.html"></script>', "asked for http"),
        ("<script>console.error('a')</script>", "logged a"),
        ("<script>a()</script>", "raised a is not defined"),
        ('<p style="width:900px">a</p>', "too wide"),
    ],
)
def test_each_kind_of_fault_would_be_found(browser, address, tmp_path, html, fault):
    (tmp_path / "page.html").write_text(html.replace("ELSEWHERE", address), encoding="utf-8")
    with reading(browser, tmp_path.as_uri(), PHONE) as reader:
        assert fault in " ".join(faults_in(reader, tmp_path))


def test_one_table_of_contents_has_the_parts_the_lessons_and_the_manual(reader):
    listed = reader.open("docs/glossary.html").locator(".md-nav--primary").inner_text()
    titles = [f"{lesson.number}. {lesson.title}" for lesson in lessons()]
    for entry in (*PARTS.values(), *titles, "Choosing a design", "Installing", "Adding a lesson"):
        assert entry in listed


@pytest.mark.parametrize(
    ("words", "page"),
    [
        ("cosine", "lessons/05_semantic_search"),
        ("pgvector", "docs/databases"),
        ("get_state_history", "docs/cheat-sheet"),
        ("BM25", "docs/glossary"),
    ],
)
def test_search_finds_lessons_and_the_manual(reader, words, page):
    reader.open("index.html").get_by_placeholder("Search").press_sequentially(words)
    reader.page.locator(f'.md-search-result__link[href*="{page}"]').first.click()
    expect(reader.page).to_have_url(re.compile(page))


def test_from_a_server_a_search_result_quotes_its_section(browser, address):
    with reading(browser, address) as reader:
        reader.open("index.html").get_by_placeholder("Search").press_sequentially("sweep_ttl")
        found = reader.page.locator('.md-search-result__link[href*="databases.html"][href*="#"]')
        expect(found.first).to_contain_text("sweep_ttl")


def squeezed(text):
    return "".join(text.split()).replace("`", "")


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.number)
def test_a_lesson_shows_its_outputs_and_folds_its_hints_and_answers(reader, lesson):
    article = reader.open(f"lessons/{lesson.name}.html").locator("article")
    visible, everything = squeezed(article.inner_text()), squeezed(article.text_content())
    assert "python3course.py" in visible and f"lessons/{lesson.file_name}" in visible
    for exercise in lesson.exercises:
        for shown in (exercise.starter, *(gap.task for gap in gaps(exercise.id))):
            assert squeezed(shown) in visible
        for folded in (solution_of(exercise), *checks_of(lesson.name)[exercise.id].hints):
            assert squeezed(folded) in everything and squeezed(folded) not in visible

    cells = read("solutions", lesson).cells
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    assert all(squeezed(output.get("text", "")) in everything for output in outputs)
    sources = "\n".join(cell.source for cell in cells)
    widgets = re.findall(r"(?m)^(?:await )?(?:playground|explore_store|search_lab)\(", sources)
    for selector, count in {
        ".course-output": sum(bool(cell.get("outputs")) for cell in cells)
        + sum(bool(gaps(exercise.id)) for exercise in lesson.exercises),
        ".course-output img": sum("image/png" in output.get("data", ()) for output in outputs),
        ".course-still:visible": len(widgets),
        ".mermaid-diagram:visible": sources.count("```mermaid"),
    }.items():
        assert article.locator(selector).count() == count, selector


def test_a_click_opens_an_answer_with_its_commentary(reader):
    page = reader.open("lessons/00_start_here.html")
    commentary = page.get_by_text("The other roles are")
    expect(commentary).to_be_hidden()
    page.get_by_text("The answer", exact=True).click()
    expect(commentary).to_be_visible()


def test_a_quiz_says_whether_a_choice_is_right_and_why(reader):
    question = find_lesson("04").questions[0]
    page = reader.open(f"lessons/{find_lesson('04').name}.html")
    choices = page.locator(".mc-question").first.locator(".mc-option").all()
    for choice, option in zip(choices, question.options, strict=True):
        reply = squeezed(f"{'Right' if option.right else 'Wrong'}. {option.why}")
        assert reply not in squeezed(choice.inner_text())
        choice.locator("summary").click()
        assert reply in squeezed(choice.inner_text())

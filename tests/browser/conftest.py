"""Runs picorec in a folder of its own, and opens its pages in headless Chromium."""

import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import Browser, Page, sync_playwright


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def write(self, name: str, rows: list[list[object]]) -> None:
        quoted = (('"' + str(cell).replace('"', '""') + '"' for cell in row) for row in rows)
        (self.path / name).write_text("".join(",".join(row) + "\n" for row in quoted))

    def run(self, line: str, *more: str) -> str:
        """`DATA/` in `line` stands for the folder of public data."""
        words = shlex.split(line.replace("DATA/", os.environ["PICOREC_DATA"] + "/"))
        command = [os.environ["PICOREC"], *words, *more]
        done = subprocess.run(command, cwd=self.path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, line: str, *more: str) -> Any:
        return json.loads(self.run(line, *more, "--format", "json"))


@pytest.fixture
def folder(tmp_path: Path) -> Folder:
    return Folder(tmp_path)


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    program = shutil.which("chromium")
    assert program, "chromium must be on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser: Browser, tmp_path: Path) -> Iterator[Callable[..., Page]]:
    """Opens a page. A console error, a request or a figure that is not one fails the test."""
    problems: list[str] = []
    pages: list[Page] = []

    def open_page(name: str = "report.html", **options: Any) -> Page:
        page, address = browser.new_page(**options), (tmp_path / name).as_uri()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("dialog", lambda dialog: problems.append(dialog.message))
        page.on("request", lambda request: request.url == address or problems.append(request.url))
        page.set_default_timeout(10_000)
        page.goto(address)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        drawn = page.inner_html("header") + page.inner_html("main")
        problems += [word for word in ("NaN", "undefined", "Infinity", "[object") if word in drawn]
        page.close()
    assert problems == []

"""Runs the fenced examples of README.md and docs/*.md, and follows their links.

Each page runs from top to bottom in a folder of its own, which starts with a small demo in `demo/`.

    ```sh                 every `spinegui COMMAND ...` line is run and must exit with 0
    ```python             is run; the blocks of a page share their names
    ```csv file=NAME      is saved as NAME, for the blocks below it (any language will do)
    ```sh no-run          is not run (nor is `python no-run`)

Other shell lines, such as pip's and those that open the window, are not run. A command that names one of
`REAL_DATA` gets a copy of that folder, and the rest of its page is skipped where there is none.
"""

import re
import shlex
import shutil
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

from spinegui import demo
from spinegui.cli import main

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
REAL_DATA = {"nhanes-2013", "spurs", "cervical", "films", "film-corners", "masks", "yolo"}
FENCE = re.compile(r"^( *)```(\S*)([^\n]*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)

write_small_demo = partial(demo.write_demo, films=24)


def examples(text):
    """("file", (name, content)), ("python", code) or ("command", arguments), in the page's order."""
    for indent, language, tags, body in FENCE.findall(text):
        body = re.sub(f"(?m)^{indent}", "", body)
        if name := re.search(r"file=(\S+)", tags):
            yield "file", (name[1], body)
        elif "no-run" in tags:
            continue
        elif language == "python":
            yield "python", body
        elif language in ("sh", "bash"):
            for line in body.replace("\\\n", " ").splitlines():
                words = shlex.split(line, comments=True) if line.startswith("spinegui ") else []
                if len(words) > 2 or (len(words) == 2 and words[1].startswith("-")):
                    yield "command", words[1:]


def run_page(text, real_data):
    names = {}
    for kind, content in examples(text):
        if kind == "file":
            Path(content[0]).write_text(content[1], encoding="utf-8")
        elif kind == "python":
            exec(compile(content, "<example>", "exec"), names)
        else:
            for folder in REAL_DATA & {word.partition("/")[0] for word in content}:
                if not Path(folder).exists():
                    shutil.copytree(real_data() / folder, folder)
            outcome = CliRunner().invoke(main, content, catch_exceptions=False)
            assert outcome.exit_code == 0, f"spinegui {shlex.join(content)}\n{outcome.output}"


@pytest.fixture(scope="module")
def small_demo(tmp_path_factory):
    return write_small_demo(tmp_path_factory.mktemp("demo")).parent


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page.read_text("utf-8")))], ids=lambda page: page.name
)
def test_examples_run(page, small_demo, tmp_path, monkeypatch, request):
    shutil.copytree(small_demo, tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(demo, "write_demo", write_small_demo)
    run_page(page.read_text("utf-8"), partial(request.getfixturevalue, "shared_data"))


@pytest.mark.parametrize("example", ["```sh\nspinegui serach a b\n```", "```python\nassert 1 == 2\n```"])
def test_a_broken_example_fails(example):
    with pytest.raises(AssertionError):
        run_page(example, None)


def test_the_reference_names_every_command_and_the_manual_every_option():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    text = (ROOT / "docs" / "reference.md").read_text("utf-8")
    for name, command in main.commands.items():
        assert f"spinegui {name} " in text
        for option in (opt for parameter in command.params for opt in parameter.opts if opt.startswith("--")):
            assert re.search(rf"{option}\b(?!-)", manual), f"{name} {option}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{name}#{anchor}"

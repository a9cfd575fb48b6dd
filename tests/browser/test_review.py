"""The review page, from an installed wheel, by keyboard, and across a kill."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from tests.perturb import scripted
from tests.runner.endpoint_stand_in import StandIn

AT_ONCE = "keys => keys.forEach(key => dispatchEvent(new KeyboardEvent('keydown', {key})))"


@pytest.fixture(scope="module")
def perturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("perturbed")
    with StandIn() as server:
        server.behave = scripted.behave
        command = ["perturb", scripted.write_seeds(folder / "seeds.jsonl"), "--out", folder / "variants.jsonl"]
        command += ["--model", "writer", "--base-url", server.url]
        subprocess.run([sys.executable, "-m", "gsmboard", *command], check=True)
        server.shutdown()
    return folder


@pytest.fixture
def out(perturbed, tmp_path):
    return shutil.copytree(perturbed, tmp_path / "perturbed") / "variants.jsonl"


@pytest.fixture
def reviewing(out, installed):
    @contextmanager
    def running(*options, port=0):
        command = [sys.executable, "-m", "gsmboard", "review", out, "--port", str(port), *options]
        environment = os.environ | {"PYTHONPATH": str(installed)}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment, cwd=out.parent) as process:
            try:
                yield re.search(r"http://\S+", process.stdout.readline())[0]
            finally:
                process.kill()

    return running


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


def press(page, key, heading):
    page.keyboard.press(key)
    expect(page.get_by_role("heading", level=1)).to_have_text(re.compile(heading))


def kept(out):
    return [json.loads(line) for line in out.read_text().splitlines()]


def test_a_review_by_keyboard_goes_on_after_a_kill_and_a_second_reviewer_checks_a_sample(reviewing, page, out, cli):
    with reviewing("--reviewer", "ann") as url:
        page.goto(url)
        expect(page.get_by_role("main")).to_contain_text("It has the seed's text.")
        with page.expect_response(lambda response: "action=undo" in (response.request.post_data or "")):
            page.evaluate(AT_ONCE, ["a", "u"])  # The decision is not saved yet.
        page.wait_for_function("() => !isWaiting")
        expect(page.get_by_role("status")).to_have_text("0 of 16 decided")
        press(page, "r", "2. Digit expansion")
        expect(page.get_by_role("article", name="Variant").locator("mark")).to_have_text("150")
        expect(page.get_by_role("main")).to_contain_text("The seed's steps give 1180")
        page.keyboard.press("e")
        page.get_by_label("Solution").press_sequentially("a rare edit: 1200 - 20 = 1180\n")
        page.get_by_label("Solution").fill("1200 - 20 = 1180")
        page.get_by_label("Gold").fill("many")
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("alert")).to_contain_text("Not saved. The answer must be a number")
        page.get_by_label("Gold").fill("1,180")
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("main")).to_contain_text("3 of 3 agree with the gold")
        expect(page.get_by_role("button", name="Undo")).to_have_count(0)
        assert kept(out) == []
        press(page, "a", "3. Adding operation")
        assert [(row["answer"], row["edited"], row["accepted"]) for row in kept(out)] == [("1180", True, True)]
        press(page, "a", "4. Critical thinking")
        press(page, "ArrowLeft", "3. Adding operation")
        expect(page.get_by_text("Accepted by ann")).to_be_visible()
        press(page, "r", "4. Critical thinking")
        press(page, "r", "5. ")
        press(page, "a", "5. ")  # A malformed reply cannot be accepted.
        press(page, "r", "6. ")
        press(page, "r", "7. Numerical substitution")
        press(page, "a", "8. ")
        press(page, "a", "9. ")
        expect(page.get_by_role("button", name="Undo accepting no. 8")).to_be_visible()
        press(page, "u", "8. ")
        press(page, "u", "7. ")
        assert len(kept(out)) == 1
        press(page, "a", "8. ")
        press(page, "a", "9. ")
    page.keyboard.press("a")
    expect(page.get_by_role("alert")).to_contain_text("Not saved. The review has stopped.")
    assert len(kept(out)) == 3

    with reviewing("--reviewer", "ann", port=url.rpartition(":")[2]):
        page.goto(url)
        expect(page.get_by_role("status")).to_have_text("8 of 16 decided")
        for number in range(10, 17):
            press(page, "a", f"{number}. ")
        expect(page.get_by_role("article", name="Variant")).to_contain_text("A box costs <b>$3</b>.")
        press(page, "a", "All are decided")
        press(page, "u", "16. ")
        press(page, "a", "All are decided")
        expect(page.get_by_role("main")).to_contain_text("11 accepted and 5 rejected")

    with reviewing("--reviewer", "ben", "--sample", "4") as url:
        page.goto(url)
        for heading in ("2. ", "3. ", "4. ", "All are decided"):
            expect(page.get_by_role("main")).not_to_contain_text("by ann")
            press(page, "r", heading)
        agreeing = int(re.search(r"ann and ben agree on (\d) of 4", page.get_by_role("main").inner_text())[1])
    assert f"{11 - (4 - agreeing)} pairs" in cli("benchmark", "add", out, "--name", "mine").stdout


def test_a_stale_tab_and_another_site_decide_nothing(reviewing, page, out):
    with reviewing() as url:
        page.goto(url)
        other = page.context.new_page()
        other.goto(url)
        other.keyboard.press("e")
        other.get_by_label("Gold").fill("7")
        other.keyboard.press("Control+Enter")
        expect(other.get_by_text("and edited")).to_be_visible()
        page.keyboard.press("a")
        expect(page.get_by_role("alert")).to_contain_text("changed elsewhere")
        form = f"action=accept&version={other.locator('[name=version]').first.input_value()}".encode()
        for headers, status in (({"Origin": "http://other.example"}, 403), ({"Host": "other.example"}, 400)):
            with pytest.raises(HTTPError) as refusal:
                urlopen(Request(other.url, form, headers))
            assert refusal.value.code == status
        assert kept(out) == []
        urlopen(Request(other.url, form)).close()
        assert [row["answer"] for row in kept(out)] == ["7"]

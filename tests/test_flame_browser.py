"""A standalone flamegraph in Chromium."""
import functools
import http.server
import threading

import pytest
from selenium.webdriver import ActionChains, Keys

STACKS = """app;main;parse;lex 300000
app;main;parse;parse;lex 200000
app;main;render;Box<(Mode)0>::work_[j] 399990
app;main;render;tiny;speck 10
app;[kernel] 100000
"""
JENKINS_POLICY = "sandbox; default-src 'none'; img-src 'self'; style-src 'self';"


@pytest.fixture
def page(chromium, simmer, scratch):
    simmer("flame", "-o", "graph.svg", input=STACKS)
    chromium.get_log("browser")
    chromium.get((scratch / "graph.svg").as_uri())
    return chromium


def box(page, name):
    return page.find_element(
        "xpath", f"//*[local-name()='title' and starts-with(., '{name} (')]/../*[2]")


def share(page, name):
    return pytest.approx(box(page, name).rect["width"] / box(page, "all").rect["width"], abs=0.01)


def click(page, element, *keys):
    ActionChains(page, duration=0).click(element).send_keys(*keys).perform()


def test_a_click_zooms_and_escape_goes_back(page):
    assert share(page, "parse") == 0.5
    click(page, box(page, "parse"))
    assert (share(page, "parse"), share(page, "lex")) == (1, 0.6)
    assert not box(page, "render").is_displayed()
    assert page.find_element("css selector", "#details").text == "parse (500,000 samples, 50.00%)"
    ActionChains(page).send_keys(Keys.ESCAPE).perform()
    assert (share(page, "parse"), share(page, "render")) == (0.5, 0.4)
    assert page.get_log("browser") == []


@pytest.mark.parametrize("text, matched", [
    ("parse", "50.00% (500,000"), ("^(lex|render)$", "90.00%"), ("[kernel]", "10.00%"),
    ("box<(mode)0>", "40.00%"), ("speck", "0.00% (10 samples)"), ("no(", "0.00% (0 samples)"),
])
def test_search_gives_the_share_of_the_stacks_that_match(page, text, matched):
    click(page, page.find_element("css selector", "#search"), text)
    assert page.find_element("css selector", "#matched").text.startswith("Matched: " + matched)
    assert page.get_log("browser") == []


class JenkinsHandler(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Content-Security-Policy", JENKINS_POLICY)
        super().end_headers()


def test_it_reads_well_without_scripts_and_styles(page, scratch):
    handler = functools.partial(JenkinsHandler, directory=scratch)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.get(f"http://127.0.0.1:{server.server_port}/graph.svg")
        server.shutdown()
    assert not page.find_elements("css selector", "#search, style, [style]")
    assert share(page, "render") == 0.4
    assert box(page, "render").value_of_css_property("fill") != "rgb(17, 17, 17)"
    texts = {text.get_property("textContent")
             for text in page.find_elements("css selector", "text")}
    assert {"Flame Graph", "native", "JIT", "Box<(Mode)0>::work", "[kernel]"} <= texts
    page.get_log("browser")

"""perfstream-serve's pages, in Chromium."""

import csv
import functools
import http.server
import io
import re
import shlex
import socket
import subprocess
import threading
import time
from pathlib import Path
from urllib.parse import urlencode

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from browser import chromium, console_errors, emulate
from explaining import slower_pair
from postgres import postgres  # noqa: F401
from serving import COMMITS, REPOSITORY, TOKEN, at_commit, history, result, serving
from support import ROOT, need, sh

LAPLACIAN = "#/series?test=local_laplacian&metric=time"
CHART = "Object.values(Chart.instances)[0]"


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, url):
        self.driver.get("about:blank")
        self.driver.get(url)
        self.settle()

    def wait(self, condition):
        WebDriverWait(self.driver, 120, 0.05).until(lambda _: condition())

    def settle(self):
        self.wait(lambda: self.run("return !document.querySelector('[aria-busy=true]')"))

    def follow(self, element):
        self.run("document.querySelector('main').firstChild.id = 'old'")
        element.click()
        self.wait(lambda: not self.all("#old"))
        self.settle()

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def one(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)", selector)]

    def named(self, text):
        return self.driver.find_element("xpath", f"//main//*[self::a or self::button][.='{text}']")

    def choose(self, title, value):
        Select(self.one(f"select[name='{title}']")).select_by_value(value)

    def lines(self):
        return dict(self.run(f"return {CHART}.data.datasets.map(d => [d.label, d.data.length])"))

    def kind(self):
        return self.run(f"const c = {CHART}; return c && (c.config.type === 'bar' ? 'bar' :"
                        "c.data.datasets[0].showLine ? 'line' : 'scatter')")

    def pointer(self, position, actions=None):
        """Actions that move the mouse over the commit at that position."""
        offset = self.run(f"const c = {CHART};"
                          f"return c.scales.x.getPixelForValue({position}) - c.width / 2")
        return (actions or ActionChains(self.driver, duration=0)).move_to_element_with_offset(
            self.one("canvas"), round(offset), 0)

    def shown(self):
        low, high = self.run(f"const {{x}} = {CHART}.scales; return [x.min, x.max]")
        return [position for position in range(len(COMMITS)) if low <= position <= high]


@pytest.fixture(scope="module")
def driver():
    with chromium() as running:
        yield running


@pytest.fixture
def page(driver):
    emulate(driver)
    console_errors(driver)
    yield Page(driver)
    assert [error for error in console_errors(driver) if "status of 4" not in error] == []


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("site") / "perf.db") as server:
        server.record(history())
        server.overview()
        yield server


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def either_site(request):
    if request.param == "sqlite":
        yield request.getfixturevalue("site")
        return
    with serving(request.getfixturevalue("postgres").new_database()) as server:
        server.record(history())
        server.overview()
        yield server


def query(site, sql):
    return f"{site.url}#/query?{urlencode({'sql': sql})}"


def test_the_first_page_says_what_got_worse_worst_first(page, either_site):
    page.open(either_site.url)
    steps = page.texts("#changes .rows > li")
    assert [re.search(r"worse (\w+)", step)[1] for step in steps] == [
        "local_laplacian", "harris", "nl_means"]
    assert re.search(rf"\+3\d\.\d% .* mac-m2 .* at {COMMITS[61][:8]}", steps[0])
    assert "suspect: llvm 19 → 20" in steps[1] and "3 more series moved with it" in steps[2]
    assert page.one("#changes .commit").get_attribute("href") == (
        f"{REPOSITORY}/commit/{COMMITS[61]}")
    assert len(page.all("#all .spark")) == 32
    page.named("1 better").click()
    assert "lens_blur" in page.texts("#changes")[0]


def test_search_and_filters_narrow_both_lists_and_live_in_the_address(page, site):
    page.open(site.url)
    page.one("input").send_keys("LAP time")
    assert len(page.all("#all li")) == 4
    page.choose("host", "win-x86")
    page.open(page.driver.current_url)
    assert page.texts("[role=status]") == ["1 of 32 series"]
    assert "Nothing here got worse" in page.texts("#changes")[0]


def test_a_step_leads_to_its_graph_with_the_range_picked(page, site):
    page.open(site.url)
    page.follow(page.one("#changes .name a"))
    assert list(page.lines().values()) == [90]
    assert COMMITS[61][:8] in page.texts("#steps")[0]
    assert f"{COMMITS[60]} {COMMITS[61]}" in page.texts("#range pre")[0]


def test_a_line_for_each_series_or_any_label(page, site):
    page.open(site.url + LAPLACIAN)
    assert len(page.lines()) == 4
    page.choose("Line per", "llvm")
    assert page.lines() == {"llvm 19": 90, "llvm 20": 90}
    assert "median of several" in page.texts(".note")[0]
    page.choose("host", "win-x86")
    assert page.lines() == {"llvm 19": 75, "llvm 20": 15} and page.texts(".note") == [""]


def test_the_mouse_reads_picks_and_zooms(page, site):
    page.open(site.url + LAPLACIAN)
    page.pointer(61).perform()
    assert page.one(".flag a").get_attribute("href") == f"{REPOSITORY}/commit/{COMMITS[61]}"
    assert [row.split()[1].rstrip(",") for row in page.texts(".graph tbody tr")
            if "worse" in row] == ["mac-m2"]
    page.pointer(70).click().perform()
    page.pointer(50).click().perform()
    page.pointer(80, page.pointer(40).click_and_hold()).release().perform()

    page.open(page.driver.current_url)
    assert page.shown() == list(range(40, 81))
    assert "20 commits" in page.texts("#range")[0]
    assert page.one("#range a").get_attribute("href") == (
        f"{REPOSITORY}/compare/{COMMITS[50]}...{COMMITS[70]}")
    assert page.texts("#range pre") == [
        f"perfstream-bisect --test local_laplacian --metric time "
        f"{COMMITS[50]} {COMMITS[70]} suite.toml"]
    page.named("Show all").click()
    assert len(page.shown()) == 90


def test_the_keyboard_does_as_much(page, site):
    page.open(site.url + LAPLACIAN)
    keys = ActionChains(page.driver, duration=0)
    for _ in range(20):
        if page.driver.switch_to.active_element.tag_name != "canvas":
            keys.send_keys(Keys.TAB).perform()
    keys.send_keys(Keys.LEFT, Keys.ENTER, Keys.LEFT * 3, Keys.ENTER, "+").perform()
    assert f"{COMMITS[85]} {COMMITS[88]}" in page.texts("#range pre")[0]
    assert page.shown() == list(range(44, 90))
    keys.send_keys(Keys.ESCAPE).perform()
    assert len(page.shown()) == 90 and page.texts("#range") == [""]


def test_a_graphs_sql_gives_the_same_graph(page, either_site):
    values = f"return {CHART}.data.datasets.map(d => d.data.map(p => p.y.toFixed(6))).sort()"
    page.open(either_site.url + LAPLACIAN + "&by=llvm&label=host%3Dlinux-x86")
    drawn = page.run(values)
    page.follow(page.named("Edit on the query page"))
    assert len(drawn) == 2 and page.run(values) == drawn


def test_every_worked_example_runs(page, either_site):
    page.open(either_site.url + "#/query")
    assert "" not in page.texts("aside dd")
    kinds = [page.kind()]
    for index in range(1, len(page.all("aside li a"))):
        page.follow(page.all("aside li a")[index])
        assert not page.all(".problem"), page.texts(".problem")
        kinds.append(page.kind())
        if index == 1:
            percents = dict(row.split() for row in page.texts("#rows tbody tr"))
            assert float(percents["bilateral_grid"]) == pytest.approx(-10, abs=0.5)
    assert kinds == ["line", "bar", "line", "bar", "scatter", None]


@pytest.mark.parametrize("sql, kind, lines", [
    ("SELECT time, value, host FROM results WHERE test = 'harris'", "line", 3),
    ("SELECT * FROM results WHERE test = 'harris' AND host = 'mac-m2'", "line", 1),
    ("SELECT commit_depth, min(value), max(value) FROM results GROUP BY 1 ORDER BY 1", "line", 2),
    ("SELECT test, labels->>'llvm' AS llvm, avg(value) FROM results GROUP BY 1, 2", "bar", 2),
    ("SELECT min(value), max(value) FROM results GROUP BY test", "scatter", 1),
    ("SELECT count(*) FROM results", None, 0),
    ("SELECT test, value FROM results WHERE test = ''", None, 0),
])
def test_the_graph_is_chosen_from_the_columns(page, site, sql, kind, lines):
    page.open(query(site, sql))
    assert page.kind() == kind and page.all("#rows")
    assert not kind or len(page.lines()) == lines


def test_typed_sql_gives_an_error_or_rows_and_csv(page, site):
    page.open(query(site, "SELECT hots FROM results"))
    assert "hots" in page.texts(".problem")[0]
    page.one("textarea").clear()
    page.one("textarea").send_keys("SELECT host, count(*) AS n FROM results GROUP BY host",
                                   Keys.CONTROL + Keys.ENTER)
    page.settle()
    page.choose("Graph", "line")
    page.open(page.driver.current_url)
    assert page.kind() == "line"
    download = site.request("GET", "/" + page.named("Download CSV").get_dom_attribute("href"))
    assert [" ".join(row) for row in csv.reader(io.StringIO(download.body.decode()))] == (
        page.texts("#rows tr")) == ["host n", "linux-x86 2880", "mac-m2 1440", "win-x86 1440"]


# The least contrast, as WCAG defines it, between any text and what lies behind it.
CONTRAST = """
const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((c) => c / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
const behind = (e) => (getComputedStyle(e).backgroundColor === 'rgba(0, 0, 0, 0)' ?
    behind(e.parentElement) : getComputedStyle(e).backgroundColor);
return [light(behind(document.body)), Math.min(...[...document.querySelectorAll('body *')]
    .filter((e) => [...e.childNodes].some((node) => node.nodeType === 3 && node.data.trim()))
    .map((e) => light(getComputedStyle(e).color) / light(behind(e)))
    .map((ratio) => Math.max(ratio, 1 / ratio)))];
"""


@pytest.mark.parametrize("width, dark", [(1200, False), (360, True)])
def test_pages_fit_are_legible_and_ask_no_other_site(page, site, width, dark):
    emulate(page.driver, width, dark=dark)
    for view in ["", f"{LAPLACIAN}&a={COMMITS[3]}&b={COMMITS[9]}", "#/query"]:
        page.open(site.url + view)
        assert page.run("return document.documentElement.scrollWidth") <= width
        background, contrast = page.run(CONTRAST)
        assert (background < 0.5) == dark and contrast >= 4.5
        loaded = page.run("return performance.getEntriesByType('resource').map(e => e.name)")
        assert loaded and all(url.startswith(site.url) for url in loaded)


def test_an_empty_store_shows_a_command_that_fills_it(page):
    need("curl")
    with serving("perf.db") as server:
        page.open(server.url + "#/query")
        assert page.texts("[role=status]") == ["0 rows"]
        page.open(server.url)
        assert f"perfstream-record --db {server.url}" in page.texts("pre")[0]
        sh(page.all("pre")[1].text, env={"PERFSTREAM_TOKEN": TOKEN, "no_proxy": "*"})
        server.overview()
        page.open(server.url)
        page.follow(page.named("hello"))
        assert "12.1 ms" in page.texts(".graph tbody")[0]


def test_a_halide_benchmark_reports_through_the_header_to_the_graph(page):
    need("/usr/include/halide14/Halide.h")
    sh(f"cmake -S '{ROOT}/examples/halide' -B build && cmake --build build", timeout=900)
    with serving("perf.db") as server:
        for number, change in enumerate(["", "", "DROP_SCHEDULE=1"]):
            labels = ",".join(map("=".join, {**at_commit(number), "host": "bot"}.items()))
            sh(f"{change} build/blur", env={"PERFSTREAM_REPORT": server.url.rstrip("/"),
                                            "PERFSTREAM_TOKEN": TOKEN, "PERFSTREAM_LABELS": labels})
        seconds = [row[0] for row in server.rows("SELECT value FROM results ORDER BY commit_depth")]
        server.overview()
        page.open(server.url)
        page.follow(page.named("blur"))
        drawn = page.run(f"return {CHART}.data.datasets[0].data.map(point => point.y)")
        unit = page.run(f"return {CHART}.scales.y.options.title.text")
        factor = {"s": 1, "ms": 1e3, "µs": 1e6}[unit]
        assert page.lines() == {"host bot": 3}
        assert drawn == pytest.approx([value * factor for value in seconds])
        assert page.one(".flag a").get_attribute("href") == f"{REPOSITORY}/commit/{COMMITS[2]}"


def test_users_text_stays_text(page):
    name = "<img src=x> it's \"$(a)\" &b=#c?% *"
    with serving("perf.db") as server:
        server.record(result(name, 1 + (number > 9), **{
            **at_commit(number), "host": name, "repository": "javascript:void(0)"})
            for number in range(20))
        server.overview()
        page.open(server.url)
        assert page.texts("#changes .name a") == [name] and not page.all("main img, a.commit")
        page.follow(page.one("#changes .name a"))
        assert shlex.split(page.texts("#range pre")[0])[2] == name
        page.follow(page.named("Edit on the query page"))
        assert page.texts("[role=status]") == ["20 rows"] and not page.all("main img, a.commit")


def test_an_address_that_leads_nowhere_says_so(page, site):
    for view, why in [("#/nowhere", "no such page"), ("#/series?test=gone", "no series of 'gone'")]:
        page.open(site.url + view)
        assert why in page.texts(".problem")[0]


def test_another_site_can_neither_read_nor_write(driver, site):
    Path("index.html").write_text("<title>Another site</title>")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=Path.cwd())
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        driver.get(f"http://127.0.0.1:{other.server_port}/")
        outcomes = driver.execute_async_script("""
            const [url, token, done] = arguments;
            const body = '{"test": "foreign", "status": "success"}';
            Promise.allSettled([
              fetch('index.html'),
              fetch(`${url}api/query?sql=SELECT+1`),
              fetch(`${url}api/results`, {method: 'POST', body, mode: 'no-cors'}),
              fetch(`${url}api/results`, {method: 'POST', body, headers: {Authorization: token}}),
            ]).then((all) => done(all.map((one) => one.status)));""", site.url, f"Bearer {TOKEN}")
        other.shutdown()
    assert outcomes == ["fulfilled", "rejected", "rejected", "rejected"]
    assert site.rows("SELECT count(*) FROM results WHERE test = 'foreign'") == [[0]]


def test_the_manuals_proxy_serves_pages_and_bots_under_a_prefix(page):
    need("/usr/sbin/nginx")
    manual = (ROOT / "man/perfstream-serve.1.md").read_text()
    location = re.search(r"```nginx\n(.*?)```", manual, re.S)[1]
    here = Path.cwd()
    # nginx binds the port while it is still reserved, so nobody else can take it.
    with serving("perf.db") as server, socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        temporary = "".join(f"{kind}_temp_path {here}/{kind};"
                            for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
        Path("nginx.conf").write_text(
            f"daemon off; master_process off; pid {here}/pid; events {{}}"
            f"http {{ access_log off; {temporary} server {{ listen 127.0.0.1:{port};"
            f"{location.replace('8080', str(server.port))} }} }}")
        proxy = subprocess.Popen(["/usr/sbin/nginx", "-e", "stderr", "-c", here / "nginx.conf"])
        try:
            while not Path("pid").exists():
                assert proxy.poll() is None
                time.sleep(0.05)
            url = f"http://127.0.0.1:{port}/perf"
            sh(f"csv-to-subunit | perfstream-record --db {url}", "test,value\nblur,2\n",
               env={"PERFSTREAM_TOKEN": TOKEN})
            server.overview()
            page.open(url)
            page.follow(page.named("blur"))
            assert list(page.lines().values()) == [1]
        finally:
            proxy.terminate()
            proxy.wait()


def test_a_drift_is_marked_and_a_name_cannot_turn_the_text_around(page):
    with serving("drift.db") as server:
        server.record([result("ramp\u202e\x9b", 100 + min(max(n - 20, 0), 30) + n % 3 / 10,
                              **at_commit(n)) for n in range(70)])
        server.overview()
        page.open(server.url)
        (change,) = page.texts("#changes .change")
        assert r"ramp\u202e\u009b" in change and re.search(r"over \d+ commits.* drift", change)
        page.follow(page.one("#changes .name a"))
        assert page.texts("h1") == [r"ramp\u202e\u009b"] and page.texts(".remark") == ["drift"]


def test_the_flame_graph_of_two_commits_zooms_and_searches(page):
    streams = b"".join(slower_pair("<b>append", role="candidate"))
    older, newer = sh("git rev-parse HEAD~ HEAD").out.split()
    with serving("perf.db", "--checkout", ".") as server:
        remote = {"PERFSTREAM_DB": server.url, "PERFSTREAM_TOKEN": TOKEN}
        sh("perfstream-record --quiet", streams, env=remote)
        assert ";len 9000" in sh(f"perfstream-history --label commit={newer} | "
                                 "perfstream-profile --format folded", env=remote).out
        page.open(f"{server.url}#/series?test=export&a={older}&b={newer}")
        page.follow(page.named("Compare the profiles of these commits"))
        assert "in <b>append, table.py:4, which this change edits" in page.one(".why").text
        assert page.texts(".diff ins") == ["+ end = len(text)"]
        boxes = {box.text: box for box in page.all(".flame button")}
        whole = boxes["all"].size["width"]
        assert boxes["len"].size["width"] == pytest.approx(whole * 9 / 14, abs=2)
        page.one("input[type=search]").send_keys("OTH")
        assert page.one(".flame-status").text == "The matches hold 35.7% of the cost now."
        boxes["<b>append"].click()
        assert boxes["len"].size["width"] == whole and not boxes["other"].is_displayed()

        sh(f"perfstream-remove --profiles --label commit={older}", env=remote)
        refusal = server.request("GET", f"/api/why?test=export&commit={newer}&commit={older}")
        assert refusal.status == 404 and older[:10] in refusal.json["error"]

"""Writes stored results with known figures, and reads the pages that simmer makes of them."""
import itertools
import json
from html.parser import HTMLParser
from urllib.parse import unquote

HOSTILE = "</script><img src=x onerror=alert(1)>'\"&|`*x*`[a](http://b) @you"
PIDS = itertools.count(1000)


def result(wl, cpu=1.0, **keys):
    """The least that a good launch stores. `dir` is set when it is stored."""
    return {"schema": 1, "wl": wl, "label": wl, "kind": "native", "host": "box", "arch": "x86_64",
            "pid": next(PIDS), "t_launch": "2030-01-02T03:04:05", "ok": True, "unit": "op",
            "settled": cpu is not None, "cpu": cpu, "wall_s": 4, "warnings": [], **keys}


def failure(wl, err="exit status 3\nthe log's tail", **keys):
    return {"schema": 1, "wl": wl, "label": wl, "ok": False, "err": err, **keys}


def rounds(wl, variant, costs, **keys):
    return [result(wl, cpu, variant=variant, run=str(n), label=f"{wl}-{variant}-{n}", **keys)
            for n, cpu in enumerate(costs, 1)]


def store(reports, results, files=None):
    """Adds the results, each in a folder that also gets `files`: text by name."""
    reports.mkdir(exist_ok=True)
    taken = len(list(reports.iterdir()))
    with open(reports / "scoreboard.jsonl", "a") as scoreboard:
        for number, each in enumerate(results, taken):
            folder = reports / each.setdefault("dir", f"launch-{number}")
            folder.mkdir()
            for name, text in {"result.json": json.dumps(each), **(files or {})}.items():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_text(text)
            scoreboard.write(json.dumps(each) + "\n")
    return reports


def lines_of(reports):
    return [json.loads(line) for line in (reports / "scoreboard.jsonl").read_bytes().splitlines()]


class Page(HTMLParser):
    """A page's text, tags, links, and the cells of each table by its id."""

    def __init__(self, path):
        super().__init__()
        self.path, self.text, self.tags, self.links, self.cells = path, "", [], [], {}
        self.rows = self.cell = None
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append((tag, attributes))
        self.links += [attributes[key] for key in ("href", "src") if key in attributes]
        if tag == "table":
            self.rows = self.cells[attributes.get("id")] = []
        elif tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.cell = ""
        elif tag == "div":
            self.handle_data(" ")

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self.rows[-1].append(" ".join(self.cell.split()))
            self.cell = None

    def handle_data(self, data):
        self.text += data
        if self.cell is not None:
            self.cell += data

    def table(self, name):
        """The rows, each as a dictionary by heading."""
        return [dict(zip(self.cells[name][0], row)) for row in self.cells[name][1:]]

    def column(self, name, heading):
        return [row[heading] for row in self.table(name)]


def check_pages(reports):
    """Each page links only to files that are in the directory, and has no inline style or code."""
    pages = [Page(path) for path in reports.rglob("*.html")]
    assert pages
    for page in pages:
        for link in page.links:
            target = (page.path.parent / unquote(link.split("#")[0])).resolve()
            assert target.exists() and target.is_relative_to(reports.resolve()), (page.path, link)
        for tag, attributes in page.tags:
            assert tag != "style" and not any(k == "style" or k[:2] == "on" for k in attributes)
            assert tag != "script" or "src" in attributes or "json" in attributes["type"]

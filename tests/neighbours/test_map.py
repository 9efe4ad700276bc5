"""The map: which words it has, where they stand, and its page in a real browser."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import ctxopt
from ctxopt import CtxoptError, Vectors
from helpers import handmade_model, run, write

ODD = ["</script><script>alert(1)</script>", "<img/src=x/onerror=alert(1)>", "<!--", "__proto__"]
WORDS = ["horse", ",", "pony", "new_york", "tax", *ODD, "okapi"]


@pytest.fixture
def model():
    matrix = np.random.default_rng(0).normal(size=(len(WORDS), 8))
    matrix[2] = matrix[0] + 0.1
    keys = {"unit": "lemma", "forms": {"horses": 0, "ponies": 2}, "source_only": [9]}
    made = handmade_model(WORDS, matrix, [900, 800, 12, *[30] * 6, 0], **keys)
    made.noise = np.full(len(WORDS), 1e-6, np.float32)
    return made


def test_the_commonest_words_are_shown_without_punctuation_or_a_sources_own(model):
    assert ctxopt.word_map(model).words == ["horse", "pony", "new_york", "tax", *ODD[:2], ODD[3]]
    model.save("m")
    assert (
        run("map m -o map.html --top 2") == "map.html is a map of 2 words. Open it in a browser.\n"
    )
    assert "<title>m: a map of words</title>" in Path("map.html").read_text()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("w.txt", "# animals\r\nHorses\r\n\r\nNew York\r\nhorse\r\nqzxqj\r\n"),
        ("w.txt", "Horses, New York\nhorse; qzxqj"),
        ("w.csv", "word,count\nHorses,3\nNew York,2\nqzxqj,1\n"),
        ("w.json", '["Horses", "New York", "qzxqj"]'),
    ],
)
def test_a_list_is_shown_as_typed_without_unknown_words_or_second_forms(model, name, content):
    drawn = ctxopt.word_map(model, write(name, content))
    assert (drawn.words, drawn.missing) == (["Horses", "New York"], ["qzxqj"])


@pytest.mark.parametrize("size", [1, 2, 4, 15])
def test_each_of_two_groups_stands_together(size):
    random = np.random.default_rng(0)
    matrix = np.repeat(np.eye(2, 6), size, axis=0) + random.normal(0, 0.05, (2 * size, 6))
    points = ctxopt.word_map(Vectors([f"w{n}" for n in range(2 * size)], np.float32(matrix))).points
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    assert (
        max(distances[:size, :size].max(), distances[size:, size:].max())
        < distances[:size, size:].min()
    )
    assert points.min() == pytest.approx(0, abs=1e-6) and points.max() == pytest.approx(1)


def test_words_with_one_vector_have_one_place():
    vectors = Vectors(["cat", "dog"], np.ones((2, 1), np.float32))
    assert ctxopt.word_map(vectors).points.tolist() == [[0.5, 0.5]] * 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-o words.html --words words.html", "one of the inputs"),
        ("-o old.txt", r"end its name in \.html"),
        ("-o absent/map.html", "not a writable folder"),
        ("-o map.html --words absent.txt", "absent.txt cannot be read"),
        ("-o map.html --words empty.txt", "no words in empty.txt"),
        ("-o map.html --words words.html", "for no word of the list: 'qzxqj'"),
        ("-o map.html --words words.html --top 3", "not with both"),
        ("-o map.html --top 20001", "at most 20,000 words"),
        ("-o map.html -n 101", "at most 100 neighbours"),
    ],
)
def test_a_mistake_is_explained_and_no_file_is_changed(model, line, message):
    model.save("m")
    kept = {
        write(name, text): text
        for name, text in [("words.html", "qzxqj"), ("empty.txt", ""), ("map.html", "old")]
    }
    with pytest.raises(CtxoptError, match=message):
        run(f"map m {line}")
    assert {path: path.read_text() for path in kept} == kept


def label(page, word):
    return page.locator("#labels").get_by_text(word, exact=True)


def label_boxes(page):
    page.evaluate("new Promise(requestAnimationFrame)")
    script = (
        "labels => labels.map(each => [each.textContent, each.getBoundingClientRect().toJSON()])"
    )
    return dict(page.locator(".label").evaluate_all(script))


def assert_readable(boxes, width):
    assert all(box["left"] >= 0 and box["right"] <= width for box in boxes.values())
    for a, b in combinations(boxes.values(), 2):
        is_beside = a["right"] <= b["left"] or b["right"] <= a["left"]
        assert is_beside or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]


def test_offline_a_person_can_search_click_and_limit_and_words_stay_text(model, page):
    drawn = ctxopt.word_map(model, [word for word in WORDS if word != ","], count=3)
    drawn.save("map.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.context.set_offline(True)
    page.goto(Path("map.html").absolute().as_uri())

    label(page, "horse").click()
    cosine = model.neighbours("horse")[0][1]
    expect(page.locator("#neighbours tr").first.locator("td")).to_have_text(
        ["pony rare", f"{cosine:.3f}", "12", "1.00"]
    )
    page.locator("#neighbours").get_by_role("button", name="pony").click()
    expect(page.locator("#note")).to_contain_text("only 12 times")
    for typed, found in [("HORSES", "horse"), ("new y", "new_york"), *zip(ODD, ODD, strict=True)]:
        page.get_by_label("Find a word").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("#word")).to_have_text(found)

    page.get_by_role("button", name="Word list").click()
    page.locator("#listed").fill("Ponies\nNew York\n<b>cow</b>")
    page.get_by_role("button", name="Show only these").click()
    expect(page.locator("#unlisted")).to_have_text("Not on this map: <b>cow</b>.")
    assert label_boxes(page).keys() == {"pony", "new_york"}
    page.get_by_role("button", name="Show all").click()
    assert len(label_boxes(page)) == 9
    assert (len(requests), page.locator("img, b").count()) == (1, 0)

    page.goto("about:blank")
    page.set_content(drawn._repr_html_())
    expect(page.frame_locator("iframe").locator(".label")).to_have_count(9)
    assert page.mishaps == []


def test_5000_words_read_well_on_a_phone_and_fingers_move_them(page, monkeypatch):
    random = np.random.default_rng(0)
    matrix = random.random((5000, 2), np.float32)
    monkeypatch.setattr("ctxopt.api.word_maps.plane_points", lambda vectors: vectors)
    ctxopt.word_map(Vectors([f"word{n}" for n in range(5000)], matrix), count=2).save("map.html")
    page.set_viewport_size({"width": 390, "height": 780})
    page.context.set_offline(True)
    screen = page.context.new_cdp_session(page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True, "maxTouchPoints": 2})
    page.goto(Path("map.html").absolute().as_uri())

    def touch(*steps):
        for kind, points in zip(
            ["Start", *["Move"] * (len(steps) - 1), "End"], [*steps, []], strict=True
        ):
            fingers = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(points)]
            if kind == "End" and len(steps) > 1:
                page.wait_for_timeout(200)  # or the fingers fling, and the next tap only stops that
            screen.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers}
            )
        return label_boxes(page)

    whole = label_boxes(page)
    assert_readable(whole, 390)
    assert len(whole) > 25 and "word0" in whole
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    zoomed = touch([(185, 350), (205, 350)], [(120, 350), (270, 350)], [(20, 350), (370, 350)])
    assert_readable(zoomed, 390)
    assert np.ptp(matrix[[int(name[4:]) for name in zoomed], 0]) < 0.1  # at 17.5 times the size
    name = min(
        (n for n, box in zoomed.items() if 60 < box["x"] < 200 and 150 < box["y"] < 350),
        key=lambda n: int(n[4:]),
    )
    moved = touch([(100, 300)], [(120, 320)], [(140, 340)])[name]
    assert moved["x"] - zoomed[name]["x"] == pytest.approx(40, abs=1)
    expect(page.locator("#choice")).to_be_hidden()
    touch([(moved["x"] + 9, moved["y"] + 8)])
    expect(page.locator("#word")).to_have_text(name)
    expect(page.locator("#columns th")).to_have_text(["neighbour", "cosine"])

    page.set_viewport_size({"width": 1400, "height": 850})
    page.get_by_label("Show the whole map").click()
    before = label_boxes(page)
    assert_readable(before, 1400)
    page.mouse.move(500, 400)
    page.mouse.wheel(0, -600)
    expect(label(page, min(before, key=lambda name: before[name]["x"]))).to_have_count(0)
    assert page.mishaps == []

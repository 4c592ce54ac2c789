"""The page of `picorec report`."""

import pytest
from playwright.sync_api import Page, expect

HEADER = [["user", "item", "rating"]]
MOVIELENS = "DATA/ml-100k/u.data"


def ratings(people: list[str], items: list[str]) -> list[list[object]]:
    """Two kinds of taste, with a quarter of the cells blank."""
    return HEADER + [
        [person, item, 1 + 3 * ((row + column) % 2) + (row * column) % 3 // 2]
        for row, person in enumerate(people)
        for column, item in enumerate(items)
        if (row + 3 * column) % 4
    ]


def numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}{number}" for number in range(count)]


def choose(page: Page, person: int, item: int) -> list[str]:
    """Returns the flags that name the pair."""
    names = []
    for menu, position in (("#person", person), ("#item", item)):
        page.select_option(menu, index=position)
        names.append(page.locator(f"{menu} option").nth(position).text_content())
    return ["--user", names[0], "--item", names[1]]


def numbers(page: Page, selector: str) -> list[float]:
    return [float(text.replace("−", "-")) for text in page.locator(selector).all_inner_texts()]


def as_printed(expected: object) -> object:
    return pytest.approx(expected, abs=0.51e-4)


@pytest.mark.parametrize(
    ("data", "neighbours"),
    [
        ("r.csv", "cosine --centred"),
        (MOVIELENS, "cosine --centred"),
        ("DATA/coffee/sales.csv --columns card,coffee_name", "user-knn"),
    ],
)
def test_a_pair_shows_what_explain_prints(folder, visit, data, neighbours) -> None:
    folder.write("r.csv", ratings(numbered("p", 9), numbered("i", 9)))
    folder.run(f"report {data} --show-ids")
    folder.run(f"train {data} -o model")
    folder.run(f"train {data} -o neighbours --algo {neighbours}")
    page = visit()
    for person, item in [(0, 0), (3, 7), (8, 2)]:
        pair = choose(page, person, item)
        explained = folder.json("explain model", *pair)
        assert numbers(page, "#prediction") == as_printed([explained["prediction"]])
        terms = [term["value"] for term in explained["terms"]][:3]
        assert numbers(page, "#product tbody td:last-child")[:3] == as_printed(terms)
        voted = folder.json("explain neighbours", *pair)["prediction"]
        assert numbers(page, "#neighbour-prediction") == as_printed([voted])

        [closest] = folder.json("similar neighbours -n 1", *pair[:2])
        expect(page.locator("#neighbours-tiles dd").first).to_have_text(closest["user"])
        picks = [pick["item"] for pick in folder.json("recommend model -n 3", *pair[:2])]
        expect(page.locator("#filled td.picks").nth(person)).to_have_text(", ".join(picks))


def test_the_figures_are_those_of_eval_and_export(folder, visit) -> None:
    data = "DATA/ml-100k/u1.base --test DATA/ml-100k/u1.test"
    folder.run(f"report {data} --save-model model")
    page = visit()
    rows = folder.json(f"eval {data}")
    assert numbers(page, "#standing td:nth-child(2)") == as_printed([row["rmse"] for row in rows])
    expect(page.locator("#training-text")).to_contain_text(f"{rows[0]['rmse']:.4f}")
    for form, flag in enumerate(["", "--int8"]):
        flash = folder.json(f"export model -o image {flag}")["flash_bytes_with_firmware"]
        expect(page.locator(f"#boards-{form}")).to_contain_text(f"{flash / 1024:.4g} KiB of 1 MiB")


def test_the_built_in_table_is_drawn_whole_and_plays_its_training(folder, visit) -> None:
    folder.run("report --save-model model")
    page = visit()
    counts = {"#ratings .real": 36, "#ratings .blank": 12, "#filled .guess": 12, "#filled .pick": 6}
    assert {selector: page.locator(selector).count() for selector in counts} == counts
    expect(page.locator("#sample")).to_be_hidden()
    expect(page.locator("#curve")).to_contain_text("overfitting")

    trained = folder.json("explain model", *choose(page, 3, 3))["prediction"]
    expect(page.locator("#epoch-text")).to_have_text(
        f"Epoch 200 of 200: the pair's prediction is {trained:.2f}"
    )
    page.press("#epoch", "ArrowLeft")
    assert numbers(page, "#epoch-text strong") == pytest.approx([trained], abs=0.1)
    at_the_end = page.inner_html("#plane")
    page.press("#epoch", "Home")
    expect(page.locator("#epoch-text")).to_contain_text("Epoch 1 of")
    assert page.inner_html("#plane") != at_the_end
    page.click("#play")
    expect(page.locator("#epoch-text")).not_to_contain_text("Epoch 1 of")


def test_the_keyboard_and_the_pointer_reach_the_grid_and_the_plane(folder, visit) -> None:
    folder.run("report")
    page = visit()
    for key in ["Tab", "Tab", "Tab", "ArrowDown", "ArrowRight"]:
        page.keyboard.press(key)
    expect(page.locator("#product-title")).to_contain_text("Ben · Mech X")
    page.press("#plane svg", "End")
    expect(page.locator("#tip")).to_have_text("● Ben")
    page.locator("#plane path.solid.orange").nth(4).hover(force=True)
    expect(page.locator("#tip")).to_have_text("▲ Petals")


@pytest.mark.parametrize("people", [8, 1500])
def test_ids_are_in_the_file_only_when_asked_for(folder, visit, people) -> None:
    folder.write("secret.csv", ratings(numbered("zq@", people), numbered("i", 6)))
    for command in ["report {} -o", "pca {} --of users --report", "pca {} --of items --report"]:
        line = command.format(folder.path / "secret.csv") + " page.html"
        folder.run(line)
        text = (folder.path / "page.html").read_text()
        assert "zq@" not in text and str(folder.path) not in text
        expect(visit("page.html").locator("main")).to_contain_text("Person A")
        folder.run(line, "--show-ids")
        expect(visit("page.html").locator("main")).to_contain_text("zq@")


def test_names_stay_text_in_any_script(folder, visit) -> None:
    names = ["</script><script>alert(1)", "<img src=x onerror=alert(1)>", "<!--", "{data}&amp;"]
    names += ["김민준", "محمد", "Zoë", "🎬"]
    folder.write("<b>.csv", ratings(names, names))
    folder.run("report <b>.csv --show-ids")
    page = visit()
    for selector in ["#person option", "#item option", "#filled tbody th"]:
        assert sorted(page.locator(selector).all_text_contents()) == sorted(names)
    expect(page.locator("h1")).to_contain_text("<b>.csv")
    assert page.locator("img, b").count() == 0


@pytest.mark.parametrize(
    "rows",
    [
        HEADER + [["a", item, 3] for item in "vwxyz"],
        HEADER + [[person, "x", stars] for stars, person in enumerate("abcde")],
        HEADER + [[number, number, number * 1e9] for number in range(-40, 40)],
        [["user", "item", "plays"]] + [[number % 4, number, number % 2] for number in range(9)],
    ],
    ids=["one constant person", "one item", "nothing shared", "events with zeros"],
)
def test_odd_tables_are_drawn(folder, visit, rows) -> None:
    folder.write("r.csv", rows)
    for algo in ["als", "sgd", "implicit --epochs 1"]:
        folder.run(f"report r.csv --algo {algo}")
        expect(visit().locator("#boards-1 tbody tr")).to_have_count(4)


def test_a_large_table_is_a_sample_under_two_megabytes(folder, visit) -> None:
    folder.run(f"report {MOVIELENS} --items DATA/ml-100k/u.item --encoding latin1")
    assert (folder.path / "report.html").stat().st_size < 2_000_000
    page = visit()
    expect(page.locator("#sample")).to_contain_text("shows a sample")
    expect(page.locator("#item")).to_contain_text("Star Wars (1977)")
    expect(page.locator("#plane path.solid")).to_have_count(943 + 1682)


def test_a_phone_needs_no_sideways_scrolling_in_light_or_dark(folder, visit) -> None:
    folder.run(f"report {MOVIELENS}")
    backgrounds = set()
    for scheme in ["light", "dark"]:
        page = visit(color_scheme=scheme, viewport={"width": 340, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") == 340
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2

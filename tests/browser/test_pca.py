"""The page of `picorec pca --report`."""

import csv

import pytest
from playwright.sync_api import expect


def test_the_page_shows_what_the_command_prints(folder, visit) -> None:
    result = folder.json("pca DATA/tables/digits.csv --scores s.csv --report report.html")
    page = visit(viewport={"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    expect(page.locator("#overview")).to_contain_text(f"{sum(result['explained']):.1%}")
    expect(page.locator("#projection path")).to_have_count(1797)
    loadings = page.locator("#loadings tbody tr").nth(2).locator("td").all_inner_texts()
    shown = [float(text.replace("−", "-")) for text in loadings]
    assert shown == pytest.approx([axis[2] for axis in result["components"]], abs=0.0051)

    with (folder.path / "s.csv").open() as scores:
        error, line = max(
            (float(row["error"]), at) for at, row in enumerate(csv.DictReader(scores), 2)
        )
    expect(page.locator("#worst tbody tr").first).to_have_text(f"line {line}{error:.4g}")
    page.select_option("#up", label="PC3")
    expect(page.locator("#projection")).to_contain_text(f"PC3 ({result['explained'][2]:.1%})")


def test_a_label_colours_the_points_and_people_stay_unnamed(folder, visit) -> None:
    rows = [[f"zq{at % 3}", ["<i>", "나"][at % 2], at, at * at % 7, at % 4] for at in range(12)]
    folder.write("t.csv", [["driver", "kind", "x", "y", "dose"], *rows])
    folder.run("pca t.csv --report report.html")
    assert "zq" not in (folder.path / "report.html").read_text()
    page = visit()
    expect(page.locator("#projection-legend button")).to_have_text(["<i>(6)", "나(6)"])
    expect(page.locator("#errors-text")).to_contain_text("the first 2 components")
    page.press("#projection-legend button >> nth=0", "Enter")
    expect(page.locator('#projection path[opacity="0.1"]')).to_have_count(6)

    assert folder.json("pca t.csv --label dose --report report.html")["columns"] == ["x", "y"]
    expect(visit().locator("#projection-legend button")).to_have_count(4)


def test_a_tall_table_is_a_sample_that_keeps_its_outlier(folder, visit) -> None:
    folder.write("t.csv", [["x", "y"]] + [[at, 500 * (at == 7777)] for at in range(30_000)])
    folder.run("pca t.csv --components 1 --report report.html")
    page = visit()
    expect(page.locator("#sample")).to_contain_text("shows a sample")
    expect(page.locator("#worst tbody tr").first).to_have_text("line 7779500")


def test_a_constant_table_is_drawn(folder, visit) -> None:
    folder.write("t.csv", [["x", "y"], [1, 2], [1, 2]])
    folder.run("pca t.csv --report report.html")
    expect(visit().locator("#projection path")).to_have_count(2)

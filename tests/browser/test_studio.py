"""The studio on its own: an upload, awkward names, the keyboard, and a reloaded page."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import workbench as wb
from tests.browser.gestures import downloaded, drag, tab

MARKUP = "<img src=x onerror=document.title='run'> \"שלום\""


def test_a_large_upload_with_awkward_text_goes_through_the_loop(hosts, page, tmp_path):
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(2, 160_000))
    shop = random.choice([MARKUP, "=1+1" + "0" * 56], len(x))
    y = x + noise * np.where(shop == MARKUP, 4, 1)
    table = pd.DataFrame({"x": x, MARKUP: shop, f"y{MARKUP}": y})
    table.to_csv(path := tmp_path / "it's.csv", index=False)
    assert path.stat().st_size > 15e6
    (tmp_path / "empty.csv").touch()

    with hosts("voila", "import workbench as wb; wb.studio()"):
        studio = page.locator(".wb-studio")
        for file, outcome in ((tmp_path / "empty.csv", '"empty.csv"'), (path, "160,000 rows")):
            with page.expect_file_chooser() as chooser:
                studio.get_by_role("button", name="Upload a file").click()
            chooser.value.set_files(file)
            expect(studio).to_contain_text(outcome)
        studio.get_by_role("button", name="Train", exact=True).click()
        expect(studio.get_by_role("alert")).to_have_text("Choose the column to predict first")
        studio.get_by_label("Target", exact=True).select_option(label=f"y{MARKUP}")
        expect(studio.get_by_role("radio", name="Regression")).to_be_checked()
        expect(studio.get_by_role("checkbox", name=MARKUP)).to_be_checked()
        studio.get_by_role("radio", name="Linear").click()
        studio.get_by_role("button", name="Train", exact=True).click()

        held = pd.read_csv(downloaded(studio, "Predictions"))
        assert set(held[MARKUP].str[:5]) == {"<img ", "'=1+1"}
        rows = table.iloc[held.row]
        model = wb.load(downloaded(studio, "Model"))
        residuals = rows.iloc[:, 2] - model.predict(rows)

        tab(studio, "Diagnostics")
        expect(studio).to_contain_text(f"RMSE{(residuals**2).mean() ** 0.5:.4g}")
        drag(*(studio.locator(f'.wb-span > [data-tip^="{low} ≤"]') for low in (4.5, 2)))
        count = studio.locator(".wb-count")
        expect(count).to_have_text(f"{residuals.between(2, 5, 'left').sum():,} of 160,000 rows")
        expect(count).to_be_visible()

        tab(studio, "Diagnostics")
        studio.get_by_role("button", name=f"{MARKUP} = <img").first.click()
        expect(count).to_have_text(f"{(rows[MARKUP] == MARKUP).sum():,} of 160,000 rows")
        tab(studio, "Code")
        expect(studio.get_by_label("Code of the run")).to_contain_text("<img src=x")
        assert page.locator(".wb img").count() == 0
        assert page.title() != "run"


def test_the_keyboard_is_enough_and_a_reload_loses_nothing(hosts, page):
    def reach(control):
        expect(control).to_be_visible()
        for _ in range(80):
            if control.evaluate("control => control === document.activeElement"):
                return
            page.keyboard.press("Tab")
        raise AssertionError(f"the Tab key does not reach {control}")

    with hosts("lab", "import workbench as wb; wb.studio(wb.datasets.penguins(), target='sex')"):
        studio, keys = page.locator(".wb-view.wb-studio"), page.keyboard
        expect(studio.get_by_role("button", name="Compare splits")).to_be_visible()
        studio.get_by_role("tab", name="Set up").focus()
        reach(studio.get_by_role("checkbox", name="year"))
        # In a notebook, those two letters would delete the cell.
        keys.type("dd ")
        expect(studio).to_contain_text("6 of 7 columns")
        reach(studio.get_by_role("radio", name="Boosting"))
        for _ in range(3):
            keys.press("ArrowRight")
        reach(studio.get_by_label("Epochs", exact=True))
        for text in ("12", "fast"):
            keys.type(text)
            keys.press("Tab")
        expect(studio.get_by_role("alert")).to_contain_text("Learning rate must be a number")
        reach(studio.get_by_role("button", name="Find a learning rate"))
        keys.press("Enter")
        reach(studio.get_by_role("button", name="Use 0."))
        keys.press("Enter")
        expect(studio.get_by_role("alert")).to_have_count(0)
        reach(studio.get_by_role("button", name="Train", exact=True))
        keys.press("Enter")
        expect(studio).to_contain_text("12 of 12 epochs")

        # The static form follows its view a moment later, and changes the notebook again.
        for _ in range(60):
            page.get_by_role("menuitem", name="File", exact=True).click()
            page.locator(".lm-Menu [data-command='docmanager:save']").click()
            page.wait_for_timeout(2000)
            if page.locator(".jp-mod-dirty").count() == 0:
                break
        expect(page.locator(".jp-mod-dirty")).to_have_count(0)
        page.reload()
        expect(studio).to_contain_text("12 of 12 epochs")
        studio.get_by_role("tab", name="Training").press("ArrowRight")
        reach(studio.get_by_role("slider", name="Threshold"))
        keys.press("End")
        mistakes = studio.get_by_role("button", name="male, predicted female: 34")
        expect(mistakes).to_be_visible()
        mistakes.press("Enter")
        expect(studio.locator(".wb-count")).to_have_text("34 of 344 rows")
        expect(studio.get_by_role("tablist", name="Parts").get_by_text("Rows")).to_be_focused()


def test_folds_are_scored_from_the_form_and_hebrew_names_keep_their_order(hosts, page, penguins):
    names = {"island": "אי", "body_mass_g": "משקל"}
    cell = f"""
import workbench as wb
wb.studio(wb.datasets.penguins().rename({names}).select(["אי", "משקל", "sex"]), target="sex")
"""
    expected = wb.cross_validate(penguins, "sex", features=list(names), model="forest", folds=3)
    with hosts("voila", cell):
        studio = page.locator(".wb-studio")
        studio.get_by_role("radio", name="Forest").click()
        studio.get_by_role("textbox", name="Folds").fill("3")
        studio.get_by_role("button", name="Cross-validate").click()
        expect(studio.locator(".wb-study").get_by_role("status")).to_have_text("finished")
        tab(studio, "Runs")
        aucs = expected.scores.auc
        expect(studio.locator(".wb-runs")).to_contain_text(f"{aucs.mean():.4f} ± {aucs.std():.3f}")

        def check_order(text):
            first, second = (text.get_by_text(name, exact=True) for name in names.values())
            assert first.bounding_box()["x"] < second.bounding_box()["x"]

        tab(studio, "Code")
        check_order(studio.get_by_label("Code of the run"))
        studio.get_by_role("button", name="Train", exact=True).click()
        check_order(studio.get_by_label("Notes on the run"))

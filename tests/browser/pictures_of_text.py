"""Give this file to pytest to remake the docs' picture of the explorer's Text tab."""

import numpy as np
from playwright.sync_api import expect

import workbench as wb
from tests.browser.photographs import keep, photograph
from tests.browser.test_explorer_text import drag_across, open_map
from tests.prose import BLAME, PRAISE, TOPICS


def reviews(rows):
    random = np.random.default_rng(0)
    topics = random.choice(list(TOPICS), rows)
    verdicts = [
        word for word in PRAISE + BLAME if word not in ("delighted", "refund", "disappointed")
    ]

    def write(topic):
        first, second = random.choice(TOPICS[topic], 2, replace=False)
        third = random.choice(TOPICS[random.choice(list(TOPICS))])
        verdict = random.choice(verdicts)
        return f"Bought the {first} with the {second} and the {third}, and it is {verdict}."

    return {"review": list(map(write, topics)), "topic": topics}


def test_the_text_tab(hosts, page, tmp_path):
    wb.Frame(reviews(2000)).write(tmp_path / "reviews.parquet")
    with hosts("voila", 'import workbench as wb\nwb.explore("reviews.parquet")'):
        explorer = page.locator(".wb-view.wb-explorer")
        drag_across(open_map(explorer), (0.55, 0.1), (0.97, 0.9))
        expect(explorer.locator(".wb-count")).to_contain_text("of 2,000 rows")
        explorer.get_by_role("button", name="Find similar").first.click()
        expect(explorer.get_by_text("most like")).to_be_visible()
        keep("explorer-text", photograph(explorer, 1400))

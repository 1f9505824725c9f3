"""What a person does with the mouse."""


def drag(first, last):
    """From the middle of one element to that of another."""
    first.hover()
    mouse, box = first.page.mouse, last.bounding_box()
    mouse.down()
    mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=5)
    mouse.up()


def bars(explorer, column):
    """Those of the histogram in a column's header."""
    return explorer.get_by_role("columnheader", name=column, exact=True).get_by_role("option")


def tab(studio, name):
    studio.get_by_role("tablist", name="Parts of the studio").get_by_role("tab", name=name).click()


def downloaded(studio, label):
    with studio.page.expect_download() as download:
        studio.get_by_role("group", name="Downloads").get_by_role("button", name=label).click()
    return download.value.path()

"""Reading a view's markup, and using its controls as the browser would."""

import json
from html.parser import HTMLParser

from tests.widgets.asking import ask


class Control(dict):
    """An element's attributes."""

    def __init__(self, view, attributes):
        super().__init__(attributes)
        self._view, self.arguments = view, json.loads(self["data-with"])

    def use(self, **values):
        return ask(self._view, self["data-ask"], **self.arguments, **values)


class Page(HTMLParser):
    def __init__(self, view, markup):
        super().__init__()
        self._view, self._controls, self._texts, self.tags = view, [], [], set()
        self.feed(str(markup))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if "data-ask" in dict(attributes):
            self._controls.append(Control(self._view, attributes))

    def handle_data(self, data):
        self._texts += data.split()

    @property
    def text(self):
        return " ".join(self._texts)

    def controls(self, kind):
        return [control for control in self._controls if control["data-ask"] == kind]

"""A browser tab on calq's pages, which records everything that should never happen."""

import re
from pathlib import Path

TOKEN = "a-secret-of-enough-length"

_DROP = """(zone, files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


class Visit:
    def __init__(self, browser, url, width=1280, expected=()):
        """`expected` are the console errors, such as a status of 422, that the test provokes."""
        self.faults, self._expected = [], expected
        self.page = browser.new_context(viewport={"width": width, "height": 800}).new_page()
        self.page.set_default_timeout(120_000)
        self.page.on("console", self._on_console)
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("dialog", self._on_dialog)
        # From the start: a key could open the chooser before a later listener is in place.
        self.page.on("filechooser", lambda _: None)
        self.page.context.route(re.compile(f"^(?!{re.escape(url)}/)"), self._on_foreign_request)
        self.page.goto(url)

    def _on_console(self, message):
        provoked = any(words in message.text for words in self._expected)
        if message.type == "error" and not provoked:
            self.faults.append(message.text)

    def _on_dialog(self, dialog):
        if dialog.type != "confirm":
            self.faults.append(f"{dialog.type}({dialog.message})")
        dialog.accept()

    def _on_foreign_request(self, route):
        self.faults.append(f"asked for {route.request.url}")
        route.abort()

    def drop(self, zone, *paths, name=None):
        files = [[name or Path(path).name, Path(path).read_text("utf-8")] for path in paths]
        self.page.get_by_role("group", name=zone).evaluate(_DROP, files)

    def click(self, role, name):
        self.page.get_by_role(role, name=name, exact=True).click()

    def press(self, role, name, key="Enter"):
        """Reach a control with the Tab key alone, and press a key on it."""
        control = self.page.get_by_role(role, name=name).first
        control.wait_for()
        for _ in range(100):
            if control.evaluate("element => element === document.activeElement"):
                return self.page.keyboard.press(key)
            self.page.keyboard.press("Tab")
        raise AssertionError(f"Tab does not reach the {role} {name}")

    def overflows(self):
        """Whether the page, or a table on it, is cut off at the side."""
        parts = self.page.locator("html, .scroll")
        return parts.evaluate_all("all => all.some(part => part.scrollWidth > part.clientWidth)")

    @property
    def report(self):
        return self.page.frame_locator("iframe").locator("body")

"""A list that is cheap to copy with a few items replaced."""

from typing import Any, Final

from navplugin.native.dialect import Readable

SHELF_PAGE: Final = 64  # items; a copy costs one step for each page, and a change one for each item of its page


class Shelf:
    """Items by number. Copies share the pages that neither has changed."""

    pages: Readable[list[list[Any]]]

    def __init__(self, items: list[Any]) -> None:
        self.pages = [items[first : first + SHELF_PAGE] for first in range(0, len(items), SHELF_PAGE)]

    def copy(self) -> "Shelf":
        """Return a shelf with the same items."""
        twin = Shelf([])
        twin.pages = self.pages.copy()
        return twin

    def get(self, number: int) -> Any:
        """Return an item."""
        return self.pages[number // SHELF_PAGE][number % SHELF_PAGE]

    def put(self, number: int, item: object) -> None:
        """Replace an item."""
        page = self.pages[number // SHELF_PAGE].copy()
        page[number % SHELF_PAGE] = item
        self.pages[number // SHELF_PAGE] = page

"""A list that is cheap to copy with a few items replaced."""

from typing import Any, Final

from navplugin.native.dialect import Readable

PAGE_ITEMS: Final = 64  # items; a copy costs one step for each page, and a change one for each item of its page


class PagedList:
    """Items by number. Copies share the pages that neither has changed."""

    pages: Readable[list[list[Any]]]

    def __init__(self, items: list[Any]) -> None:
        self.pages = [items[first : first + PAGE_ITEMS] for first in range(0, len(items), PAGE_ITEMS)]

    def copy(self) -> "PagedList":
        """Return a list with the same items."""
        twin = PagedList([])
        twin.pages = self.pages.copy()
        return twin

    def get(self, number: int) -> Any:
        """Return an item."""
        return self.pages[number // PAGE_ITEMS][number % PAGE_ITEMS]

    def put(self, number: int, item: object) -> None:
        """Replace an item."""
        page = self.pages[number // PAGE_ITEMS].copy()
        page[number % PAGE_ITEMS] = item
        self.pages[number // PAGE_ITEMS] = page

"""A list that is cheap to copy with a few items replaced."""

from typing import Any, Final

from navplugin.native.dialect import Readable

PAGE_ITEMS: Final = 64  # items; a copy costs one step for each page, and a change one for each item of its page


class PagedList:
    """Keeps items alive, by number. Copies share the pages that neither has changed."""

    pages: Readable[list[list[Any]]]

    def __init__(self, count: int, source: list[list[Any]]) -> None:
        """Make one with room for some items, from as many of another's pages as it needs."""
        wanted = (count + PAGE_ITEMS - 1) // PAGE_ITEMS
        self.pages = source[:wanted]
        self.pages += [[None] * PAGE_ITEMS] * (wanted - len(self.pages))

    def put(self, number: int, item: object) -> None:
        """Replace an item."""
        page = self.pages[number // PAGE_ITEMS].copy()
        page[number % PAGE_ITEMS] = item
        self.pages[number // PAGE_ITEMS] = page

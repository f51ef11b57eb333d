"""Long names wrap or are cut short, so that nothing has to be scrolled sideways on a phone."""

import pytest

from tests.support.routes import PAGES
from tests.support.world import World

LONG_ID = "an_id_without_any_break_" * 3
LONG_TEXT = f"Quarterly reconciliation of {LONG_ID}"
TOO_WIDE = """() => {
  const dialogs = [...document.querySelectorAll("dialog")];
  const boxes = [document.documentElement, ...document.querySelectorAll(".table-scroll"), ...dialogs];
  dialogs.forEach((dialog) => dialog.showModal());
  return boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.id || box.tagName);
}"""


@pytest.mark.timeout(300)
@pytest.mark.parametrize("backend", ["sqlite"], indirect=True, scope="session")
def test_every_page_table_and_dialog_fits_a_phone(site, receiver, new_page):
    world = World(site.new_company(LONG_TEXT), receiver, LONG_ID, LONG_TEXT)
    page = new_page(viewport={"width": 390, "height": 800})
    world.company.sign_in(page)
    too_wide = {}
    for route in PAGES:
        if not route.address.startswith("/activity/"):
            page.goto(site.url + world.address(route))
            too_wide[route.address] = page.evaluate(TOO_WIDE)
    assert {address: boxes for address, boxes in too_wide.items() if boxes} == {}

"""What a visitor sees of a page: its lines of text, its buttons, and the choices in its gift forms."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from landbruget.readers import html

BLOCKS = (
    *("p", "div", "br", "td", "th", "tr", "section", "article", "button", "header", "dt", "dd", "ul"),
    *("option", "label", "summary", "blockquote", "figcaption", "h5", "h6"),
)
MARKED = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "li": 8}
TEXT = 9
BREAK = "\ue000"
MAX_PAGE_CHARACTERS = 200_000
MAX_FORMS = 20
MAX_LINKS = 2000
HIDDEN = "//head | //template | //*[@hidden] | //option[@disabled] | //del | //s"
GIVING = re.compile(
    r"donat|general|one.time|most needed|\bgiv(?:e|ing)\b|gift|sadaq|designat|checkout|\bfund\b|amount|\$",
    re.IGNORECASE,
)
NOT_GIVING = re.compile(
    r"search|contact|reason|subject|topic|newsletter|subscri|calculat|nisab"
    r"|\bappl(?:y|ica)|[ei]nquir|survey|quiz|course|interest",
    re.IGNORECASE,
)


class Line(NamedTuple):
    """One block of text."""

    level: int
    """That of a heading, or else a higher one for a list item or plain text."""
    text: str


def visible(body: bytes) -> html.Element:
    """Parse a page, without what is hidden, struck out or switched off."""
    root = html.parse(body)
    for element in root.xpath(HIDDEN):
        element.clear(keep_tail=True)
    return root


def lines(root: html.Element) -> list[Line]:
    """Return the page's text, block by block."""
    parts = [f"{BREAK}{TEXT}"]
    for event, element in etree.iterwalk(root, ("start", "end")):
        if element.tag in ("nav", "footer", "aside"):
            # A heading above all others, so that no section runs on into a menu.
            parts.append(f"{BREAK}0-{BREAK}{TEXT}")
        elif element.tag == "p" and element.getparent().tag == "li" and event == "start":
            parts.append(" ")
        elif element.tag in BLOCKS or element.tag in MARKED:
            parts.append(f"{BREAK}{MARKED.get(element.tag, TEXT) if event == 'start' else TEXT}")
        parts.append(((element.text if event == "start" else element.tail) or "").replace(BREAK, ""))
        parts.append(" " * (element.tag == "a" and event == "end" and not (element.tail or "").strip()))
    text = "".join(parts)[:MAX_PAGE_CHARACTERS]
    found = (Line(int(part[0]), " ".join(part[1:].split())) for part in text.split(BREAK)[1:] if part)
    return [line for line in found if line.text]


def buttons(root: html.Element) -> list[str]:
    """Return the labels of the links and buttons that stand alone, and not within a sentence."""
    links = f"(//a)[position() <= {MAX_LINKS}][not(../text()[normalize-space()])]"
    controls = root.xpath(f"{links} | //button | //input[@type='submit']")
    return [html.text(control) or control.get("value", "") for control in controls]


def gift_options(root: html.Element) -> Iterator[str]:
    """Yield the choices in the page's forms for giving. A form for questions or for aid may list zakat too."""
    for form in root.xpath("//form | //select[not(ancestor::form)]")[:MAX_FORMS]:
        names = form.xpath("descendant-or-self::*/@*[name()='name' or name()='id' or name()='action']")
        about = " ".join([*names, html.text(form)])
        if GIVING.search(about) and not NOT_GIVING.search(" ".join(_purpose(form))):
            yield from (html.text(each) for each in form.xpath(".//option | .//label"))
            yield from form.xpath(".//input[@type='radio' or @type='checkbox'][not(@disabled)]/@value")


def _purpose(form: html.Element) -> list[str]:
    """What the form and its choices are called. A gift form's other fields may well offer a newsletter."""
    fields = "descendant-or-self::*[self::form or self::select or @type='radio']"
    return form.xpath(f"{fields}/@*[name()='name' or name()='id' or name()='action'] | .//button//text()")

"""A small website for each invented charity."""

from html import escape

from landbruget.demo.charities import Charity, Replica, find
from landbruget.demo.charities.registers import YEAR
from landbruget.demo.service import Request, Response
from landbruget.demo.store import View

MENU = '<nav><a href="/about">About</a> <a href="/staff-only/">Staff</a> <a href="/logo.png">Logo</a></nav>'
THEORY = "If families have what they need to get through a hard year, then their children stay in school. " * 3


def _pages(charity: Charity) -> dict[str, str]:
    text = {name: escape(str(value)) for name, value in charity.items()}
    results = "".join(f"<p>In {YEAR - back} we served {charity['served'] - back:,} people.</p>" for back in range(3))
    pages = {
        "": f"<h1>{text['name']}</h1><p>We work in {text['place']}.</p>",
        "about-us": f"<h2>Our mission</h2><p>{text['mission']}</p><p>Founded in {text['founded']}.</p>"
        f"<h2>Our programs</h2><ul><li>{text['program']}</li><li>Winter support</li></ul>",
        "impact": f"{results}<p>We measure what changes.</p><h2>Theory of change</h2><p>{THEORY}</p>",
        "staff-only": "<p>Pay zakat here: this page is closed to crawlers.</p>",
    }
    return pages | ({"zakat": f"<p>{text['zakat']}</p>"} if charity["zakat"] else {})


class Websites(Replica):
    """The sites of all invented charities, told apart by host."""

    def answer(self, request: Request, view: View) -> Response:
        """Answer with a page, a sitemap or a robots.txt."""
        charity, path = find(view, request.host), request.address.partition("/")[2]
        if charity and path == "robots.txt":
            return Response(f"User-agent: *\nDisallow: /staff-only\n{charity['robots']}\n".encode(), "text/plain")
        if charity and path == "sitemap.xml":
            urls = f"<url><loc>https://{request.host}/impact</loc></url>"
            return Response(
                f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'.encode(), "text/xml"
            )
        if path == "about":
            return Response(b"", "text/html", 301, {"Location": "/about-us"})
        if not charity or path not in (pages := _pages(charity)):
            return Response(b"<html><body>Not found</body></html>", "text/html", 404)
        return Response(f"<!DOCTYPE html><html><body>{MENU}{pages[path]}</body></html>".encode(), "text/html")

"""Reading a website. The transport and the resolver are stand-ins, so no socket is opened."""

import httpx
import pytest

from landbruget.charities.sources.feed import NothingThereError
from landbruget.charities.sources.websites.claims import claims
from landbruget.charities.sources.websites.visit import Visit, start_of
from landbruget.clients import public
from landbruget.clients.http import HttpSession
from landbruget.runtime.errors import FetchError, RefusedError


def page(*links):
    return httpx.Response(200, html="<p>Hello</p>" + "".join(f'<a href="{link}">x</a>' for link in links))


def moved(to):
    return httpx.Response(302, headers={"Location": to})


@pytest.fixture
def visit(monkeypatch, tmp_path):
    def read(site, start="aid.example"):
        def answer(request):
            read.asked.append(f"{request.headers['Host']}{request.url.path}")
            return site(read.asked[-1].removeprefix("aid.example")) or httpx.Response(404)

        monkeypatch.setattr(public, "resolve", lambda host: ["10.0.0.1" if "inside" in host else "93.184.215.14"])
        monkeypatch.setattr(httpx, "HTTPTransport", lambda **_: httpx.MockTransport(answer))
        with HttpSession({}, tmp_path, attempts=1) as session:
            pages = Visit(session, 0, allow_loopback=False).read(start)
        return [each.request.removeprefix("https://aid.example") for each in pages if each.format == "html"]

    read.asked = []
    return read


def test_robots_is_obeyed_for_links_probes_and_redirects(visit):
    site = {
        "/robots.txt": httpx.Response(200, text="User-agent: *\nDisallow: /*zakat\nDisallow: /private"),
        "/": page("/private/a", "/old", "/about#team", "mailto:a@b.example", "https://other.example/", "/a.pdf", "//["),
        "/old": moved("/private/b"),
        "/about": page(),
    }
    assert visit(site.get) == ["/", "/about"]
    assert not [asked for asked in visit.asked if any(word in asked for word in ("private", "zakat", "other", "pdf"))]


def test_a_site_that_forbids_all_or_whose_robots_fails_is_not_read(visit):
    with pytest.raises(NothingThereError):
        visit(lambda _: httpx.Response(200, text="User-agent: landbruget\nDisallow: /"))
    with pytest.raises(FetchError):
        visit(lambda _: httpx.Response(503))
    assert visit.asked == ["aid.example/robots.txt"] * 2


def test_an_endless_site_is_read_to_fifty_pages_and_depth_three(visit):
    def site(links):
        return lambda path: (
            None if "." in path else page(*(f"{path}{n}" for n in range(links) if path[-1] in "/0123456789"))
        )

    assert len(visit(site(9))) == 50
    assert [path for path in visit(site(1)) if "0" in path] == ["/0", "/00", "/000"]


def test_a_sitemap_index_leads_to_pages_that_nothing_links_to(visit):
    site = {
        "/": page(),
        "/sitemap.xml": httpx.Response(200, text="<sitemapindex><sitemap><loc>/p.xml</loc></sitemap></sitemapindex>"),
        "/p.xml": httpx.Response(200, text="<urlset><url><loc>https://aid.example/impact</loc></url></urlset>"),
        "/impact": page(),
    }
    assert visit(site.get) == ["/", "/impact"]


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
def test_a_redirect_to_a_private_address_is_not_followed(visit, path):
    with pytest.raises(RefusedError, match="Expected a public address"):
        visit({path: moved("https://inside.example/")}.get)
    assert not [asked for asked in visit.asked if "inside" in asked]


@pytest.mark.parametrize("path", ["/", "/robots.txt"])
@pytest.mark.parametrize("to", ["mailto:a@b.example", "http://xn--/", "http://[::1", "https://a b/", "ftp://a.example"])
def test_a_redirect_to_nonsense_fails_only_that_site(visit, path, to):
    with pytest.raises(FetchError):
        visit({path: moved(to)}.get)


def test_a_page_on_a_shared_site_does_not_speak_through_the_rest(visit):
    assert visit(lambda path: None if "." in path or path.count("/") > 1 else page("/zakat"), "aid.example/ours") == [
        "/ours"
    ]


@pytest.mark.parametrize("ours", ["/ours", "/members/ours.html"])
def test_a_domain_that_forwards_to_a_shared_site_obeys_its_robots_and_reads_only_its_own_page(visit, ours):
    site = {"/": moved(f"https://all.example{ours}"), f"all.example{ours}": page("/zakat"), "all.example/zakat": page()}
    assert visit(site.get) == [f"https://all.example{ours}"]
    with pytest.raises(NothingThereError):
        visit({**site, "all.example/robots.txt": httpx.Response(200, text="User-agent: *\nDisallow: /")}.get)


def test_a_broken_page_is_passed_over_unless_it_is_about_giving(visit):
    assert visit({"/": page("/news"), "/news": httpx.Response(500)}.get) == ["/"]
    with pytest.raises(FetchError):
        visit({"/": page(), "/zakat": httpx.Response(500)}.get)


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("WWW.AID.EXAMPLE", "https://www.aid.example/"),
        ("http://me:pw@aid.example/a?b=c", "http://aid.example/a"),
        *((text, None) for text in ("NONE", "see our page.", "file:///etc/hosts", "javascript:x")),
    ],
)
def test_a_website_is_taken_as_people_write_it(written, url):
    assert str(start_of(written)) == str(url)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("In 2024 we served over 12,500 people.", ["12500 2024"]),
        ("We reach 1.2 million children each year.", ["1200000"]),
        ("Since our start in 2004 we have served 90,000 people.", []),
        ("We aim to reach 5,000 students in 2030.", []),
        ("We have helped 700 people.", []),
        ("Last year, our volunteers helped 700 people.", ["700"]),
        ("The Red Cross served 1,000,000 people in 2024.", []),
        ("In 2024 our partner programs reached 900 children.", []),
    ],
)
def test_only_a_result_of_one_year_counts_as_beneficiaries(text, values):
    assert [value for kind, value in claims(f"<p>{text}</p>".encode()) if kind == "beneficiaries"] == values


@pytest.mark.parametrize(
    ("ours", "theirs", "kind"),
    [
        ("Founded in 1990, we dig wells.", "Founded in 1950, Blue Door is our partner.", "founded_year"),
        ("Our work was independently evaluated.", "A randomized controlled trial found that cash works.", "evaluated"),
    ],
)
def test_what_a_site_says_of_others_is_not_taken_for_its_own(ours, theirs, kind):
    assert [[found for found, _ in claims(f"<p>{text}</p>".encode())] for text in (ours, theirs)] == [[kind], []]


def test_sections_are_read_under_their_headings():
    body = """<h2>Our Mission</h2><div><p>To bring clean water to every village on the coast.</p></div>
        <h2>Programs</h2><h3><a href="/w">Wells</a></h3><p>Deep ones.</p><ul><li><p>Filters</p></li></ul>
        <footer><ul><li>Privacy</li></ul></footer><h2>News</h2><ul><li>A gala</li></ul>"""
    assert list(claims(body.encode())) == [
        ("mission", "To bring clean water to every village on the coast."),
        *(("program", name) for name in ("Wells", "Filters")),
    ]

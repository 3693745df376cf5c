"""Whether a site claims zakat, read by the rules alone. The sentences are model-labelled."""

import tomllib
from pathlib import Path

import pytest

from landbruget.charities.facts import Facts
from landbruget.charities.sources.websites.claims import claims
from tests.support.charities import assessed, lantern


def read(markup):
    found = claims(f"<h2>Programs</h2><ul><li>Pantry</li></ul><p>{markup}</p>".encode())
    rows = [{"kind": kind, "value": value, "quote": quote} for (kind, value), quote in found.items()]
    return assessed(**lantern(), website_claims=rows)


@pytest.mark.parametrize(
    "markup",
    [
        "Zakat is welcome here.",
        "We are accepting zakat now.",
        "Your gift to us counts as zakat.",
        "We distribute zakat to widows on behalf of our donors.",
        "Give zakat here, with no fees.",
        "<form><select name='fund'><option>General</option><option>Zakat</option></select></form>",
        "<form action='/donate'><input type='radio' name='kind' value='zakat'><input name='newsletter'></form>",
        "<a href='/z'>Give Zakat</a><a href='/n'>News</a>",
        "We are <b>Zakat</b>-eligible.",
        "We do not take fees from zakat. Give zakat now.",
        "We take no fee from your zakat. Give zakat now.",
        "Do you accept zakah? Yes, all year.",
        "Example Lantern Fund accepts zakat.",
        "Donate your Zakat to Example Lantern Fund.",
        "100% of your zakat goes to families in need.",
    ],
)
def test_a_claim_gives_the_tag_and_its_points(markup):
    found = read(markup)
    assert found.wallet_tag == "ZAKAT-ELIGIBLE"
    assert found.score.total - read("Hello.").score.total in (4, 6)


@pytest.mark.parametrize(
    "markup",
    [
        "Muslims who own more than the nisab must pay zakat.",
        "Read our guide to working out your zakat.",
        "Send your zakat to a local imam.",
        "We thank the Example Zakat Fund for its gift.",
        "We closed our zakat fund last spring.",
        "Please give your zakat to another charity.",
        "Pay zakat elsewhere.",
        "Calculate your zakat.",
        "We hope to accept zakat soon.",
        "Ask your imam whether a gift is zakat eligible.",
        "Other Relief accepts zakat.",
        "Donate zakat to Other Relief.",
        "Our partner charity accepts zakat.",
        "We welcome zakat questions.",
        "Some donors think we accept zakat.",
        "There is no way to give zakat here.",
        "<ul><li>Pray</li><li>Pay zakat</li><li>Fast</li></ul>",
        "<form><select name='subject'><option>Gifts</option><option>Zakat</option></select></form>",
        "<form><select name='fund'><option>General</option><option disabled>Zakat</option></select></form>",
        "<script>give zakat</script><div hidden>Give zakat here</div><del>We accept zakat.</del>",
    ],
)
def test_teaching_other_bodies_and_the_past_are_no_claim(markup):
    found = read(markup)
    assert (found.wallet_tag, found.score.total) == ("SADAQAH-ELIGIBLE", read("Hello.").score.total)


@pytest.mark.parametrize(
    "markup",
    [
        "We do not accept zakat.",
        "We don’t currently accept Zakat donations.",
        "Gifts are not zakat-eligible.",
        "Zakat donations are not accepted.",
        "Do you accept zakat? No.",
        "We closed our zakat fund last spring.",
    ],
)
def test_a_denial_outweighs_a_claim_elsewhere(markup):
    assert read(f"{markup}</p><p>Give zakat here.").value("claims_zakat") is False


@pytest.mark.parametrize(
    ("markup", "claim"),
    [
        ("Hello.", False),
        ("Muslims must pay zakat.", False),
        ("Zakat? Say the word, and we are on it for your zakat.", None),
    ],
)
def test_words_that_the_rules_cannot_place_leave_the_claim_unknown(markup, claim):
    assert Facts(read(markup).facts).zakat_claim is claim


def test_of_many_sentences_none_gives_a_false_tag_and_most_claims_are_found():
    texts = tomllib.loads(Path(__file__).with_name("zakat_sentences.toml").read_text(encoding="utf-8"))
    tagged = {sort: [text for text in texts[sort] if read(text).value("claims_zakat")] for sort in texts}
    assert (tagged["others"], len(tagged["claims"]) > 0.75 * len(texts["claims"])) == ([], True)

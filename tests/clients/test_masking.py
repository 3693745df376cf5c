"""What is left of a body in a bug report."""

import json

import pytest

from landbruget.clients.masking import mask_body
from landbruget.clients.transcript import Transcript

PRIVATE = ("Søren", "Kjær", "0101901234", "010190-1234", "soeren@gaard.dk", "Møllevej", "512345", "6234567")
PERSON = "Søren Kjær, 010190-1234, soeren@gaard.dk"
BODIES = {
    "JSON": json.dumps({"a": [{"type": PERSON}, PERSON], "name": "Møllevej", "cpr": 101901234, PERSON: 1}),
    "cut JSON": json.dumps({"owner": PERSON}, ensure_ascii=False)[:-2],
    "GeoJSON": '{"features": [{"geometry": {"type": "Point", "coordinates": [512345.67, 6234567.8]}}]}',
    "XML": f'<a:Ejer name="{PERSON}"><Name>{PERSON}</Name><!-- {PERSON} --><b><![CDATA[<Kjær/>]]></b></a:Ejer>',
    "cut XML": f'<FeatureType><Name><Ejer navn="{PERSON}',
    "GML": "<gml:pos>512345.67 6234567.8</gml:pos>",
    "HTML": f"<!DOCTYPE html><title>Kjær</title><a href=/0101901234>Møllevej</a><script>x='{PERSON}'</script>",
    "CSV": f"CVR;Ejer\r\n0101901234;{PERSON}",
    "CSV without a header": "Søren;Kjær;Møllevej\n",
    "a fault": f"<Fault><faultstring>Ingen adgang for {PERSON}</faultstring></Fault>",
    "a lone name": json.dumps({"error": "Møllevej 12 tilhører Kjær, ikke 'Søren'"}),
}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("kind", BODIES)
def test_no_personal_value_is_left(kind, encoding):
    masked = mask_body(BODIES[kind].encode(encoding), {"CVR"})
    assert [value for value in (*PRIVATE, "101901234") if value in masked] == []


@pytest.mark.parametrize(
    ("body", "masked"),
    [
        ('{"count": 5394, "n": "Søren 2024-05-17", "ha": 2.5}', '{"count": 5394, "n": "Xøxxx 1111-11-11", "ha": 1.1}'),
        ('<w:C numberMatched="7" id="a.3"><N>A &amp; B</N>', '<w:C numberMatched="7" id="x.1"><N>X &amp; X</N>'),
        ("<pos>512345.67 6234567.8</pos>", "<pos>510000.00 6200000.0</pos>"),
        ("<ExceptionText>Unknown layer Marker_2026</ExceptionText>",) * 2,
        ("<Password>abc!</Password>", "<Password>REDACTED</Password>"),
        ("CVR;Ejer\n12;Bo", "CVR;Ejer\n11;Xx"),
        ("PK\x03\x04", None),
    ],
)
def test_the_layout_and_the_protocols_own_values_are_kept(body, masked):
    assert mask_body(body.encode(), {"CVR"}) == masked


@pytest.mark.parametrize("quoted", ['"ejer er Kjær"', "ejer er Kjær"])
def test_only_the_servers_words_in_a_finding_lose_their_names(quoted):
    finding = f"Expected a Response, but the server said: {quoted}. Run again."
    assert Transcript((), (), {}, ()).sentence(finding) == finding.replace("Kjær", "Xxøx")

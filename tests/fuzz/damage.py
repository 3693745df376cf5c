"""Seeded damage to valid documents: to their bytes, or to their structure so that they stay well-formed."""

import copy
import json
import re

from lxml import etree

NUMBERS = (
    *("0", "-0", "-1", "1", "2", "3", "4", "1.5", "1e3", "1E-400", "1e308", "1e999", "-1e999", "0.1e+2", "255"),
    *("65536", "2147483647", "2147483648", "-2147483649", "9007199254740993", "1" + "0" * 25, "0." + "3" * 40),
)
WORDS = (
    *("", " ", "\n", "æøå", "a\u030a", "²", "٣", "NaN", "INF", "null", "true", "+1", "1.", ".5", "1,5", "0x10", "1_0"),
    *("1 2", "1 2 3", "&", "<b>", '"', "\\", "_x000D_", "_id", "😀", "x" * 300, "EPSG:4326", "EPSG:99999", "9" * 5000),
)
SPLINTERS = (
    *(bytes([byte]) for byte in b"<>/\"'=&;:,[]{}\\ \t\r\n\0.-+eE09\x81\xe6\xff"),
    *(b"<!--c-->", b"<!--", b"<![CDATA[1]]>", b"<?p?>", b"&#49;", b"&#0;", b"&amp;", b"&x;", b"\\u0031", b"\\ud800"),
    *(b"\xff\xfe", b"\xef\xbb\xbf", b"+AGE-", b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff", b"\0\0\0\0", b"\0\0\0\1"),
)


def in_bytes(body, rng):
    damaged = bytearray(body)
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        at, other = rng.randint(0, len(damaged)), rng.randint(0, len(damaged))
        match rng.randrange(8):
            case 0:
                damaged[at : at + 1] = rng.randbytes(1)
            case 1:
                del damaged[at : at + rng.choice([1, 4, 30, len(body)])]
            case 2:
                damaged[at:at] = damaged[other : other + rng.randint(1, 60)] * rng.choice([1, 1, 100, 3000])
            case 3 | 4 if found := list(re.finditer(rb"-?\d[\d.]*", damaged[:20_000])):
                damaged[slice(*rng.choice(found).span())] = rng.choice(NUMBERS + WORDS[:20]).encode()
            case _:
                splinter = rng.choice(SPLINTERS)
                damaged[at : at + rng.choice([0, len(splinter)])] = splinter
    return bytes(damaged)


def in_xml(body, rng, tags=(), attributes=()):
    """`tags` and `attributes` are names that mean something to the reader, beyond those in `body`."""
    root = etree.fromstring(body)
    for _ in range(rng.choice([1, 1, 2, 4])):
        elements = list(root.iter("{*}*"))
        one, other = rng.choice(elements[1:] or elements), rng.choice(elements)
        values = [value for element in elements for value in element.attrib.values()]
        word = rng.choice(rng.choice([NUMBERS, WORDS, values or WORDS]))
        match rng.randrange(9):
            case 0:
                one.tag = rng.choice([other.tag, rng.choice(tags or [other.tag])])
            case 1:
                other.insert(rng.randint(0, len(other)), copy.deepcopy(one))
            case 2 if one is not root:
                one.addnext(copy.deepcopy(one))
            case 3 if one is not root:
                one.getparent().remove(one)
            case 4:
                one.text = rng.choice([word, other.text])
            case 5 if one.attrib:
                del one.attrib[rng.choice(one.keys())]
            case 6:
                text = one.text or ""
                remark, at = rng.choice([etree.Comment("c"), etree.PI("p")]), rng.randint(0, len(text))
                one.text, remark.tail = text[:at], text[at:]
                one.insert(0, remark)
            case _:
                one.set(rng.choice(one.keys() * 4 + [*attributes, "a"]), word)
    if rng.random() < 0.2:
        etree.indent(root)
    return etree.tostring(root, encoding=rng.choice(["utf-8", "ascii"]))


def in_json(body, rng, words=()):
    """`words` are keys and values that mean something to the reader, beyond those in `body`."""
    document = [json.loads(body)]
    for _ in range(rng.choice([1, 1, 2, 4])):
        spots = list(_spots(document))
        # Most values are ordinates, which would otherwise take most of the damage.
        weights = [1 if isinstance(holder[key], int | float) else 6 for holder, key in spots]
        (holder, key), (other, other_key) = rng.choices(spots, weights, k=2)
        value = rng.choice(
            [other[other_key], f"@{rng.choice(NUMBERS)}@", rng.choice(WORDS + words), None, [], {}, True]
        )
        match rng.randrange(6):
            case 0 if holder is not document:
                del holder[key]
            case 1:
                holder[key] = [holder[key]]
            case 2 if isinstance(holder, dict):
                holder[rng.choice([str(other_key), *words])] = copy.deepcopy(rng.choice([holder[key], value]))
            case 2:
                holder.insert(key, copy.deepcopy(rng.choice([holder[key], value])))
            case _:
                holder[key] = copy.deepcopy(value)
    text = json.dumps(document[0], indent=rng.choice([None, None, 1]), ensure_ascii=rng.random() < 0.5)
    return re.sub(r'"@([^@"]+)@"', r"\1", text).encode()


def _spots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _spots(value[key])


def either(body, rng, in_structure, *names):
    return in_structure(body, rng, *names) if rng.random() < 0.65 else in_bytes(body, rng)

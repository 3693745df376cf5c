from xml.sax.saxutils import escape

from hypothesis import given, settings
from hypothesis import strategies as st

from landbruget.readers.element_columns import elements, leaf_columns
from landbruget.readers.elements import leaves, parse
from landbruget.readers.tree import Tree

TEXTS = st.sampled_from(["", "1", "Sø & <å>", " a "]).map(escape) | st.sampled_from(["<![CDATA[<b>]]>", "a<!--c-->b"])
NAMES = st.sampled_from(["A", "B", "n:A", "n:C"])


def wrapped(contents):
    pairs = st.lists(st.tuples(NAMES, contents), max_size=4)
    return pairs.map(lambda found: "\n".join(f'<{name} B="x">{inner}</{name}>' for name, inner in found))


@settings(deadline=None, max_examples=60)
@given(st.lists(wrapped(st.recursive(TEXTS, wrapped, max_leaves=6)), max_size=4))
def test_the_columns_hold_what_lxml_finds_in_each_element(items):
    body = f'<n:List xmlns:n="urn:n" Item="x"><A>0</A>{"".join(f"<n:Item>{each}</n:Item>" for each in items)}</n:List>'
    tree = Tree(body.encode(), "XML")
    columns = leaf_columns(tree, elements(tree, "Item"))
    rows = [
        {name: column[n].as_py() for name, column in columns.items() if column[n].is_valid} for n in range(len(items))
    ]
    assert rows == [leaves(item) for item in parse(body.encode()).iter("{*}Item")]

"""The production, livestock and company models on their own, and ways to break them."""

from dataclasses import replace

from landbruget.denmark import DENMARK
from tests.support.lakes import only


def models(*folders):
    return [model for model in DENMARK.models if model.sql_file.parent.name in folders]


def model(name):
    return next(each for each in DENMARK.models if each.table.name == name)


def broken(tmp_path, name, old, new):
    """A dataset of the one model, with a fault put into its query."""
    sql = model(name).sql_file.read_text(encoding="utf-8")
    assert old in sql
    (tmp_path / "broken.sql").write_text(sql.replace(old, new, 1), encoding="utf-8")
    return only(replace(model(name), sql_file=tmp_path / "broken.sql"))


def of(cvr, **values):
    """Gold trusts `cvr_valid`, so a company can be called after its case."""
    return {"cvr": cvr, "cvr_valid": cvr and True, **values}


def numbered(*rows):
    return [{"file_id": "f", "row_id": f"{number:03}", **row} for number, row in enumerate(rows)]

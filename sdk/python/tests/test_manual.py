"""Runs the Python blocks of docs/python.md, in order. A block that starts with "# NAME.py" is saved as that file."""

import re
from pathlib import Path

import pytest
from support import ROOT, TOKEN, tree, write

BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def test_the_manual_works(server, monkeypatch):
    monkeypatch.setenv("BATCHYARD_URL", server)
    monkeypatch.setenv("BATCHYARD_TOKEN", TOKEN)
    write("data/north.csv", "1\n2\n")
    write("data/south.csv", "3\n")
    names = {}

    for block in BLOCK.findall((ROOT / "docs" / "python.md").read_text()):
        script = re.match(r"# (\w+\.py)\n", block)
        if script:
            write(script[1], block)
        else:
            exec(block, names)

    without_package = names["client"].run(["python3", "-c", "from batchyard import report"]).wait()
    assert not without_package.succeeded, "python3 on PATH must not have batchyard installed"
    table = names["table"].sort_values("metrics.loss")
    assert table[["rate", "depth", "metrics.loss"]].iloc[0].tolist() == pytest.approx([0.01, 8, 0.00125])
    assert len(table) == 6
    assert Path("out/5/loss.txt").read_text() == "0.00125\n"
    assert Path("summary/best.txt").read_text() == "0.00125\n"
    assert names["grid"].succeeded
    assert names["soon"].status["reason"] == names["new_year"].status["reason"] == "Scheduled"
    assert names["feed"].job("north").logs().split() == ["2", "data/north.csv"]
    assert [row["metrics.loss"] for row in names["trial"].results()] == [0.05, 0.005]
    assert tree("counts") == {"north/lines.txt": b"2\n", "south/lines.txt": b"1\n"}

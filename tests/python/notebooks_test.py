"""The example notebooks run, show their pages, and come to an answer."""

import os
import re

import nbclient
import nbformat
import pytest
from support import ROOT


@pytest.mark.parametrize("name, answer", [
    ("design_study", r"64 channels and \d+ rows: [2-4]\.\d times as fast"),
    ("chip_and_precision", r"l40?s? in \w+: \d+\.\d ms a token")])
def test_a_notebook(name: str, answer: str, monkeypatch: pytest.MonkeyPatch) -> None:
    # Without the user's own kernels and settings.
    for variable in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(variable, os.getcwd())
    notebook = nbformat.read(ROOT / f"examples/notebooks/{name}.ipynb", as_version=4)
    nbclient.execute(notebook)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = [output.get("data", {}).get("text/html", "") for output in outputs]
    assert sum(page.startswith("<iframe") for page in pages) == 2
    assert re.search(answer, "".join(output.get("text", "") for output in outputs))

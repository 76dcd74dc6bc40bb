"""The code in the manual, the docstrings and the example runs."""

import doctest
import re
import subprocess
import sys

import pytest

import mercer
from mercer import _vectors, kernels
from support import ROOT


def run(script):
    done = subprocess.run(
        [sys.executable, script], cwd=ROOT, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/clusters.md"])
def test_a_page(page, tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    (tmp_path / "page.py").write_text("\n".join(blocks))
    assert run(tmp_path / "page.py")


def test_the_example():
    assert float(re.search(r"AUROC (\S+)", run(ROOT / "examples/binding_sites.py"))[1]) > 0.7


def test_docstrings():
    runner, examples = doctest.DocTestRunner(), doctest.DocTestParser()
    for owner in (mercer, kernels, mercer.SVC):
        names = vars(_vectors) | vars(kernels)
        failed, tried = runner.run(examples.get_doctest(owner.__doc__, names, str(owner), None, 0))
        assert tried and not failed


def test_every_public_name_is_there_and_documented():
    for module in (mercer, kernels, mercer.distributed):
        assert all(getattr(module, name).__doc__ for name in module.__all__)
    assert set(mercer._HOMES) == set(mercer.__all__) - {"__version__", "kernels"}

"""What the build puts on the site for the live parts, and what it does when it cannot."""

import os
import re
import sys
import zipfile

import pytest
from commands import SCRIPTS, run
from conftest import ROOT

from autograder.book import assets


def test_the_browser_is_sent_worked_code_and_data_only(site):
    with zipfile.ZipFile(site / "_static" / "live" / "course.zip") as archive:
        tops = {name.partition("/")[0] for name in archive.namelist()}
    assert tops == {"in_browser.py", "scipy", "worked", "data"}
    assert (site / ".nojekyll").exists()


@pytest.mark.slow
def test_a_build_that_can_fetch_nothing_points_at_the_cdn(tmp_path):
    (tmp_path / "conf.py").write_text(
        'extensions = ["sphinxcontrib.katex", "autograder.book.extension"]\n'
        f'html_theme, templates_path = "basic", [{str(ROOT / "chapters/_templates")!r}]'
    )
    (tmp_path / "index.rst").write_text("A book\n======\n")
    bare = {"PATH": SCRIPTS, "HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    bare |= {"PIP_NO_INDEX": "1", "PIP_CONFIG_FILE": os.devnull}
    out = tmp_path / "html"
    (out / "chapters" / "exercises").mkdir(parents=True)  # where the notebooks go
    said = run(sys.executable, "-m", "sphinx", "-W", tmp_path, out, cwd=ROOT, env=bare).stdout
    page = (out / "index.html").read_text()
    for name in [*assets.PACKAGES, *assets.WHEELS.values()]:
        assert f"{name} from a public CDN" in said
        assert re.search(f'{assets.CDN}/[^"]*{re.escape(name)}', page)
    assert assets.VENDOR not in page

"""The examples in the manual and in the module, and the promise that everything has a docstring."""

import doctest
from pathlib import Path

import vastlife

PAGES = ["docs/python.md", "docs/batches.md", "docs/scripts.md"]


def test_the_examples_give_what_they_show(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages = [(name, (Path(__file__).parents[3] / name).read_text().replace("```", "")) for name in PAGES]
    for name, text in [*pages, ("vastlife", vastlife.__doc__)]:
        results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, name, name, 0))
        assert results.attempted and not results.failed


def test_everything_public_has_a_docstring():
    things = [getattr(vastlife, name) for name in vastlife.__all__ if name != "__version__"]
    classes = [vastlife.World, vastlife.Pattern, vastlife.Census]
    things += [getattr(kind, name) for kind in classes for name in vars(kind) if not name.startswith("_")]
    assert len(things) > 60 and [thing for thing in things if not thing.__doc__] == []

import json

PAGE = """<page model="m-1"><header>Vom Monde</header><p>Der Mond ist rund. Ist er bewohnt?</p>
<note>Die Erde ist \x9bgroß.</note></page>"""


def test_inspect_shows_what_is_read_and_skipped_by_path_and_writes_nothing(archive, famulus):
    [path] = archive.write(PAGE)
    shown = famulus("inspect", path).stdout
    for line in ("skip  /page/header  (running head)", "read  /page/p  (text)", "OCR model: m-1"):
        assert line in shown
    assert "question    de  Ist er bewohnt?" in shown
    assert "\x9b" not in shown
    assert list(archive.home.iterdir()) == []


def test_inspect_applies_the_xpaths_of_the_files_collection(archive, famulus, make_project):
    [path] = archive.write(PAGE)
    make_project(f"[collections.c]\nroot = '{archive.root}'\nxpath.text = '//note'")
    shown = json.loads(famulus("inspect", path, "--json").stdout)
    assert shown["collection"] == "c"
    assert [part["path"] for part in shown["parts"] if part["read"]] == ["/page/note"]


def test_inspect_names_a_missing_or_broken_file(archive, famulus):
    [path] = archive.write("<page>\n<p></page>")
    for file, cause in ((path, "line 2: broken XML"), ("nowhere.xml", "cannot be read")):
        result = famulus("inspect", file)
        assert result.returncode == 2
        assert cause in result.stderr

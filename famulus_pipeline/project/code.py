"""Versions of the package's code, derived from what each module imports.

Nothing is imported to find one, so asking whether a stage is stale stays cheap.
"""

import ast
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypedDict

from famulus_pipeline.project.errors import InputError
from famulus_pipeline.project.files import read_json, write_json
from famulus_pipeline.project.hashing import file_sha256, short_id

_PACKAGE = Path(__file__).parent.parent
#: Parsing every module takes half a second, so the result is kept beside Python's bytecode.
_PARSED = _PACKAGE / "__pycache__" / "code-versions.json"


class _Module(TypedDict):
    stamp: list[int]
    version: str
    imports: list[str]


@cache
def code_version(*modules: str) -> str:
    """Hash of these modules, of all that they import from the package, and of their data files.

    A module is given by its full name, as in ``__name__``. Comments, docstrings and layout do not
    count. Data files are the prompts, word lists and templates in a module's folder, and in
    those folders under it that hold no code.
    """
    versions: dict[str, str] = {}
    waiting, before = list(modules), dict(_parsed())
    while waiting:
        if (name := waiting.pop()) not in versions:
            if not (file := _source(name)):
                raise ModuleNotFoundError(name)
            module = _module(name, file)
            versions[name] = short_id(module["version"], _data_version(file.parent))
            waiting += module["imports"]
    if _parsed() != before:
        with suppress(OSError):  # An installation may be read-only.
            write_json(_PARSED, _parsed())
    return short_id(versions)


def module_file(folder: Path, module: str) -> Path | None:
    """The source of a module under this folder, if there is one."""
    path = folder.joinpath(*module.split("."))
    candidates = path / "__init__.py", path.parent / f"{path.name}.py"
    return next((file for file in candidates if file.is_file()), None)


@cache
def _source(module: str) -> Path | None:
    return module_file(_PACKAGE.parent, module) if module.startswith(f"{_PACKAGE.name}.") else None


@cache
def _parsed() -> dict[str, _Module]:
    try:
        return read_json(_PARSED)
    except InputError:
        return {}


def _module(name: str, file: Path) -> _Module:
    status = file.stat()
    stamp = [status.st_size, status.st_mtime_ns]
    if name not in _parsed() or _parsed()[name]["stamp"] != stamp:
        tree = _Effective().visit(ast.parse(file.read_bytes()))
        _parsed()[name] = _Module(
            stamp=stamp,
            version=short_id(ast.unparse(tree)),
            imports=sorted(filter(_source, set(_imports(tree)))),
        )
    return _parsed()[name]


class _Effective(ast.NodeTransformer):
    """Leaves out what cannot change a result: docstrings, and imports for the type checker."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node

    def visit_If(self, node: ast.If) -> ast.AST | None:
        return None if ast.unparse(node.test) == "TYPE_CHECKING" else self.generic_visit(node)


def _imports(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if _source(inner) else node.module or ""


@cache
def _data_version(folder: Path) -> str:
    entries = [path for path in folder.glob("[!_.]*") if path.suffix != ".py"]
    inner = (path for path in entries if path.is_dir() and not (path / "__init__.py").exists())
    files = [*entries, *(file for path in inner for file in path.rglob("[!.]*"))]
    return short_id({str(f.relative_to(folder)): file_sha256(f) for f in files if f.is_file()})

"""A user's own ``module:Class``, from the project folder or an installed package."""

import ast
import importlib
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from famulus_pipeline.classifiers.protocol import Classifier
from famulus_pipeline.project.code import module_file
from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import file_sha256
from famulus_pipeline.project.specs import ClassifierSpec

if TYPE_CHECKING:
    import polars as pl

#: What each module of a project folder was when this process imported it.
_imported: dict[str, tuple[Path, str]] = {}


def locate(project: Project, spec: ClassifierSpec) -> Path:
    """The file of the spec's module, found without running it."""
    parts = spec.kind.split(".")
    folders = [project.home]
    if all(part.isidentifier() for part in parts):
        if not module_file(project.home, spec.kind) and (installed := find_spec(parts[0])):
            folders = [Path(place).parent for place in installed.submodule_search_locations or []]
            folders = folders or [Path(installed.origin or "").parent]
        for folder in folders:
            if file := module_file(folder, spec.kind):
                return file
    raise InputError(
        f"Unknown classifier {spec.spec}: there is no {'/'.join(parts)}.py in {project.home}. "
        f"For a language model, write llm:{spec.spec}."
    )


def source_hashes(project: Project, spec: ClassifierSpec) -> list[str]:
    """Hashes of the module and of the project folder's modules that it imports."""
    return [file_sha256(file) for file in _sources(project, spec).values()]


def load_class(project: Project, spec: ClassifierSpec) -> type:
    """The class as its file now stands, even if this process has imported an earlier state."""
    sources = _sources(project, spec)
    now = {
        name: (file, file_sha256(file))
        for name, file in sources.items()
        if file.is_relative_to(project.home) and not file.is_relative_to(sys.prefix)
    }
    if any(_imported.get(name, state) != state for name, state in now.items()):
        for name in _imported:
            sys.modules.pop(name, None)
        _imported.clear()
    _imported.update(now)
    with _running(project, spec):
        importlib.invalidate_caches()
        module = importlib.import_module(spec.kind)
    if Path(getattr(module, "__file__", None) or "") != sources[spec.kind]:
        _imported.pop(spec.kind, None)
        raise InputError(f"Another module is called {spec.kind}. Rename {sources[spec.kind]}.")
    found = getattr(module, spec.model or "", None)
    if not (isinstance(found, type) and hasattr(found, "predict")):
        raise InputError(f"{sources[spec.kind]} has no class {spec.model} with a predict method.")
    return found


def make(project: Project, spec: ClassifierSpec) -> Classifier:
    """An instance whose exceptions become messages with a file and a line."""
    found = load_class(project, spec)
    with _running(project, spec):
        return (_OwnTrainable if hasattr(found, "fit") else _Own)(found(), project, spec)


class _Own:
    def __init__(self, instance: Any, project: Project, spec: ClassifierSpec) -> None:
        self._instance, self._project, self._spec = instance, project, spec
        self.version = getattr(instance, "version", "")
        self.properties = dict(getattr(instance, "properties", {}))

    def predict(self, questions: "pl.DataFrame") -> "Sequence[str] | pl.DataFrame":
        import polars as pl

        with _running(self._project, self._spec):
            answers = self._instance.predict(questions)
            if not isinstance(answers, Iterable | pl.DataFrame):
                raise FamulusError(f"{self._spec.spec} must return labels, not {answers!r}.")
            return answers if isinstance(answers, pl.DataFrame) else list(answers)


class _OwnTrainable(_Own):
    def fit(self, questions: "pl.DataFrame", gold: Sequence[str]) -> None:
        with _running(self._project, self._spec):
            self._instance.fit(questions, gold)


@contextmanager
def _running(project: Project, spec: ClassifierSpec) -> Iterator[None]:
    """Run the user's code with the project folder on the import path."""
    # Bytecode is dated to the second, and would hide an edit that is made within one.
    writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.append(str(project.home))
    try:
        yield
    except FamulusError:
        raise
    except Exception as error:
        files = {str(file) for file in _sources(project, spec).values()}
        places = [
            f" in {frame.filename}, line {frame.lineno}"
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename in files
        ]
        raise FamulusError(
            f"{spec.spec} failed{''.join(places[-1:])}: {type(error).__name__}: {error}"
        ) from error
    finally:
        sys.path.remove(str(project.home))
        sys.dont_write_bytecode = writes_none


def _sources(project: Project, spec: ClassifierSpec) -> dict[str, Path]:
    """The spec's module, and all that it imports from the project folder at any remove."""
    found: dict[str, Path] = {}
    waiting = [(spec.kind, locate(project, spec))]
    while waiting:
        name, file = waiting.pop()
        if name not in found:
            found[name] = file
            for imported in (name.rpartition(".")[0], *_imports(name, file)):
                if imported and (source := module_file(project.home, imported)):
                    waiting.append((imported, source))
    return found


def _imports(name: str, file: Path) -> Iterator[str]:
    """The names that a module's import statements may refer to."""
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}.") from error
    package = name.split(".")[: None if file.name == "__init__.py" else -1]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package[: len(package) - node.level + 1] if node.level else []
            base = [*above, *filter(None, [node.module])]
            yield ".".join(base)
            yield from (".".join([*base, alias.name]) for alias in node.names)

"""What ``harvest``, ``probe`` and ``bench`` are asked for, checked and turned into settings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from unicodedata import normalize

from pydantic import ValidationError

from famulus_pipeline.classifiers.registry import check_spec
from famulus_pipeline.corpus.declared import (
    choose_collections,
    declared_collections,
    default_root,
    folders_of,
    unchecked_collections,
)
from famulus_pipeline.corpus.layout import find_collections
from famulus_pipeline.gold.quota import spread
from famulus_pipeline.gold.written_store import load_stores
from famulus_pipeline.llm.models import identity, is_remote, same_model
from famulus_pipeline.pipeline.graph import read_state
from famulus_pipeline.pipeline.kept_benchmarks import is_held, kept_table
from famulus_pipeline.pipeline.manifest import Partition
from famulus_pipeline.pipeline.scope import Scope
from famulus_pipeline.pipeline.sources import observe
from famulus_pipeline.pipeline.stages.runs import why_not_run
from famulus_pipeline.pipeline.state import State
from famulus_pipeline.pipeline.summaries import sentences_of
from famulus_pipeline.project.declaration import Declaration
from famulus_pipeline.project.errors import FamulusError, InputError, first_fault
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.specs import RULES, ClassifierSpec, Collection

Tell = Callable[[str], object]
_NO_COLLECTION = "The project has no collection of pages yet. Run `famulus-logic harvest` first."


@dataclass
class HarvestOverrides:
    """It adds or updates the collections that it names, and removes none."""

    root: Path | None
    collections: list[str]
    globs: list[str]
    per_doc: int | None
    chosen: list[str] = field(default_factory=list)
    """The collections to harvest, once it is declared."""

    def declare(self, declaration: Declaration) -> None:
        """Write it into the settings."""
        project = declaration.project
        known = unchecked_collections(project)
        harvested = [name for name, collection in known.items() if not collection.gold]
        if self.collections or self.globs:
            patterns = self._patterns()
        elif self.root or project.env.get("PDAI_ROOT") or not harvested:
            root = _setting(project, self.root or project.path(default_root(project)))
            patterns = {name: [] for name in self._declare_archive(declaration, root)}
            self.root, known = project.path(root), unchecked_collections(declaration.project)
        else:
            patterns = {name: [] for name in harvested}
        for name, globs in patterns.items():
            self._declare_collection(declaration, name, globs, known.get(name))
        self.chosen = list(patterns)

    def _patterns(self) -> dict[str, list[str]]:
        patterns: dict[str, list[str]] = defaultdict(
            list, {normalize("NFC", n).rstrip("/"): [] for n in self.collections}
        )
        for pattern in self.globs:
            name = normalize("NFC", pattern.removeprefix("./").partition("/")[0])
            if not name or set(name) & set("*?["):
                raise InputError(f"The glob {pattern} must start with a collection's name.")
            patterns[name].append(pattern.removeprefix("./"))
        return patterns

    def _declare_archive(self, declaration: Declaration, root: str) -> list[str]:
        project = declaration.project
        if not (found := find_collections(project.path(root))):
            raise InputError(
                f"No folder of {project.path(root)} holds pages. "
                "Give the folder above the collections, or --glob for another layout."
            )
        roots = [archive.root for archive in project.settings.archives]
        root = next((own for own in roots if _setting(project, project.path(own)) == root), root)
        values = {} if self.per_doc is None else {"per_doc": self.per_doc}
        moved = [
            archive.root
            for archive in project.settings.archives
            if root not in roots
            and not project.path(archive.root).exists()
            and set() < folders_of(project, archive) <= set(found)
        ]
        # An archive that has moved keeps its entry, and so stays as private as it was.
        declaration.set_archive(next(iter(moved), root), root=root, **values)
        now = unchecked_collections(declaration.project)
        return [name for name, of in now.items() if name in found or of.root == root]

    def _declare_collection(
        self, declaration: Declaration, name: str, globs: list[str], known: Collection | None
    ) -> None:
        project = declaration.project
        if known and known.gold:
            raise InputError(f"{name} is imported gold, and has no pages to harvest.")
        if any(name in archive.exclude for archive in project.settings.archives):
            raise InputError(f"{name} is excluded from its archive in famulus.toml.")
        root = known.root if known else default_root(project)
        root = _setting(project, self.root or project.path(root or ""))
        moved = not known or project.path(known.root or "").resolve() != project.path(root)
        values: dict[str, Any] = {"root": root} if moved else {}
        if moved or globs:
            # A glob moves with its collection, unless it finds nothing in the new place.
            kept = list(known.glob) if known and not globs else []
            if kept and not _why_no_pages(project, name, root, kept):
                globs = kept
            elif problem := _why_no_pages(project, name, root, globs):
                raise InputError(problem)
            values["glob"] = globs or None
        if self.per_doc is not None and (not known or known.per_doc != self.per_doc):
            values["per_doc"] = self.per_doc
        declaration.set_collection(name, **values)


def _why_no_pages(project: Project, name: str, root: str, globs: list[str]) -> str | None:
    try:
        observe(project, name, Collection(root=root, glob=tuple(globs)))
    except FamulusError as error:
        return str(error)
    return None


def _setting(project: Project, path: Path) -> str:
    """A path as the settings keep it: relative if it moves with the project, else absolute."""
    path = path.expanduser().resolve()
    return str(path.relative_to(project.home) if path.is_relative_to(project.home) else path)


@dataclass(frozen=True)
class ProbeOverrides:
    """What it leaves unsaid stays as each collection has it."""

    model: str | None
    limit: int | None
    collections: list[str]
    verifier: str | None
    drop: str | None

    def choose(self, state: State, tell: Tell) -> list[str]:
        """The collections to probe."""
        if self.drop and (self.drop == RULES or self.verifier or self.model not in (None, RULES)):
            raise InputError("--drop takes a language model, and a call that asks no other.")
        remote = [
            model
            for model in (self.model, self.verifier)
            if model and model != RULES and is_remote(state.project, model)
        ]
        refusals = {}
        for name, collection in state.collections.items():
            if collection.gold:
                refusals[name] = f"{name} is imported gold, which brings its own probes"
            elif collection.private and remote:
                refusals[name] = f"{name} is private, and {remote[0]} is a remote model"
            elif self.verifier and not self._has_gold_to_verify(state, name, self.verifier):
                refusals[name] = f"{name} has no probes of another model than {self.verifier}"
        return choose_allowed(state, self.collections, state.collections, refusals, tell)

    def _has_gold_to_verify(self, state: State, name: str, verifier: str) -> bool:
        writers = [store.generator for store in load_stores(state.project, name)]
        writers.append(self.model or state.collections[name].generator)
        return any(writer != RULES and not same_model(writer, verifier) for writer in writers)

    def declare(self, declaration: Declaration, names: list[str]) -> None:
        """Write it into the settings."""
        state = read_state(declaration.project)
        sizes = {name: _sample_size(state, name) for name in names}
        quotas = {} if self.limit is None else spread(self.limit, sizes)
        for name in names:
            collection, values = state.collections[name], dict[str, Any]()
            dropped = self.drop and identity(self.drop) == identity(collection.generator)
            generator = self.model or (RULES if dropped else None)
            if generator and generator != collection.generator:
                # A quota is there to save money, so it does not pass on to the rules.
                values |= {"generator": generator}
                values |= {"probe_quota": None} if generator == RULES else {}
            values |= {"probe_quota": quotas.get(name, 0)} if self.limit is not None else {}
            values |= {"verifier": self.verifier} if self.verifier else {}
            declaration.set_collection(name, **values)


def _sample_size(state: State, name: str) -> int:
    # After an upgrade the same limit must give the same quotas, or the benchmark is given up.
    if is_held(state, name):
        return kept_table(state.project, name, "benchmark-sentences").height
    return sentences_of(state, name).get("sentences", 0)


@dataclass(frozen=True)
class BenchOverrides:
    """A classifier to put on the leaderboard."""

    spec: ClassifierSpec

    @classmethod
    def of(cls, spec: str, **options: Any) -> Self:
        """From a spec or a classifier's full name, and the options that are not None."""
        given = {option: value for option, value in options.items() if value is not None}
        try:
            return cls(ClassifierSpec.model_validate(ClassifierSpec.options_in(spec) | given))
        except ValidationError as error:
            raise InputError(f"{first_fault(error)}.") from error

    def declare(self, declaration: Declaration) -> None:
        """Write it into the settings."""
        project, spec = declaration.project, self.spec
        check_spec(project, spec)
        collections = declared_collections(project)
        choose_collections(collections, [*spec.collections, *spec.train_on])
        boards = {"constructed", "generated", "asked"}
        boards |= {name for name, of in collections.items() if of.gold}
        for board in spec.boards:
            if board.removeprefix("imported:") not in boards:
                raise InputError(f"There is no board {board}. Choose: {', '.join(sorted(boards))}.")
        # Where it runs stays as it was. A sample or a board does not, so that a full run follows.
        known = project.settings.classifiers_by_name.get(spec.name, spec)
        where = {"collections": spec.collections or known.collections}
        declaration.set_classifier(spec.model_copy(update=where))

    def scope(self, state: State, tell: Tell) -> Scope:
        """Its runs, which the user pays for by naming it, and then the results."""
        spec = state.project.settings.classifiers_by_name[self.spec.name]
        refusals = {n: why for n in state.collections if (why := why_not_run(state, spec, n))}
        names = choose_allowed(state, self.spec.collections, state.collections, refusals, tell)
        targets = [Partition("runs", f"{spec.name}|{name}") for name in names]
        return Scope(targets, state.models(targets[0]))


def choose_allowed(
    state: State,
    named: Sequence[str],
    usual: Iterable[str],
    refusals: Mapping[str, str],
    tell: Tell,
) -> list[str]:
    """The named collections, or the usual ones less the refused. To name one of those is wrong."""
    names = choose_collections(state.collections, named or usual)
    chosen = [name for name in names if name not in refusals]
    reasons = list(dict.fromkeys(refusals[name] for name in names if name in refusals))
    if not chosen or (named and reasons):
        raise InputError(f"{reasons[0]}." if reasons else _NO_COLLECTION)
    for reason in reasons if not named else []:
        tell(f"Left out: {reason}.")
    return chosen

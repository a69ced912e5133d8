"""Joins the results of a run's shards."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from gradspec.errors import LoadError
from gradspec.results.records import Coverage, Result, Run


def merge_runs(runs: Mapping[str, Run]) -> Run:
    """One run from several, given by file name. It is incomplete if a shard is, or is absent."""
    # A shard whose backend never started does not know the engine's version.
    first_file, first = min(runs.items(), key=lambda item: not item[1].results)
    results: dict[str, tuple[str, Result]] = {}
    for file, run in runs.items():
        for aspect, theirs in _identity(run).items():
            if theirs != (ours := _identity(first)[aspect]):
                raise LoadError(f"its {aspect} is {theirs}, but {first_file} has {ours}", file=file)
        for result in run.results:
            if result.id in results:
                raise LoadError(f"{result.id} is also in {results[result.id][0]}", file=file)
            results[result.id] = file, result
    errors = [f"{file}: {run.error}" for file, run in runs.items() if run.error]
    if first.shard:
        present = {run.shard[0] for run in runs.values() if run.shard}
        count = first.shard[1]
        errors += [f"shard {i}/{count} is missing" for i in range(1, count + 1) if i not in present]
    coverages = (run.coverage for run in runs.values() if run.results)
    return first.model_copy(
        update={
            "complete": not errors and all(run.complete for run in runs.values()),
            "error": "\n".join(errors) or None,
            "started": min(run.started for run in runs.values()),
            "seconds": sum(run.seconds for run in runs.values()),
            "selected": sum(run.selected for run in runs.values()),
            "shard": None,
            "selection": None,
            "coverage": min(coverages, key=list(Coverage).index, default=first.coverage),
            "results": tuple(results[id][1] for id in sorted(results)),
        }
    )


def join_shards(runs: Mapping[str, Run]) -> list[Run]:
    """The runs, with their shards merged. Even a lone shard is, and so lacks the others."""
    groups: dict[object, dict[str, Run]] = defaultdict(dict)
    for file, run in runs.items():
        # A shard that has an earlier twin belongs to the backend's next run.
        slot = configuration(run), run.shard
        twins = (other for other in runs.values() if (configuration(other), other.shard) == slot)
        turn = sum(other.started < run.started for other in twins)
        groups[(configuration(run), turn) if run.shard else file][file] = run
    return [runs[key] if isinstance(key, str) else merge_runs(g) for key, g in groups.items()]


def configuration(run: Run) -> tuple[object, ...]:
    """What is equal for two runs of the same engine in the same way."""
    backend = run.backend
    options = tuple(sorted(backend.options.items()))
    return run.kind, backend.name, backend.version, backend.named_device, options


def _identity(run: Run) -> dict[str, object]:
    identity: dict[str, object] = {
        "kind": run.kind,
        "nesting": "on" if run.nested else "off",
        "backend": run.backend.name,
        "set of options": run.backend.options,
        "suite": f"{run.suite.version} ({run.suite.hash})",
        "number of shards": run.shard[1] if run.shard else 1,
    }
    if run.results:
        identity |= {"engine version": run.backend.version, "device": run.backend.device}
        identity["selection of items"] = run.selection
        identity["baseline"] = run.baseline and f"{run.baseline.name} {run.baseline.version}"
    return identity

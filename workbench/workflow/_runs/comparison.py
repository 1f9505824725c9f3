"""Setting outcomes side by side: what differed, which are alike, and which can be compared."""

import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from workbench._wording import listing
from workbench.training import Setting, Setup
from workbench.workflow._runs.outcome import Outcome

# The settings that any run can have, whatever its model. They are long, so they come last.
_COURSE = ("callbacks", "steering")


@dataclass(frozen=True)
class Standing:
    """A row of the comparison: one outcome, or several that differ by their seed alone."""

    names: list[str]
    outcome: Outcome
    held_out: str
    """A letter that is shared by the rows whose scores are from the same held-out rows."""
    differences: dict[str, Setting | None]
    """Its value of each thing that differs, or None where that does not apply to it."""


def _letter(number: int) -> str:
    cycle, place = divmod(number, 26)
    return string.ascii_uppercase[place] + str(cycle or "")


def _held_out_letters(outcomes: Mapping[str, Outcome]) -> dict[str, str]:
    """Rows that are not known get a letter of their own, and a run with no scores none."""
    known: dict[str, str] = {}
    letters: dict[str, str] = {}
    for name, outcome in outcomes.items():
        digests = outcome.setup.held_out
        fresh = _letter(len(set(letters.values()) - {""})) if digests or outcome.scores else ""
        letters[name] = next((known[digest] for digest in digests if digest in known), fresh)
        known = dict.fromkeys(digests, letters[name]) | known
    return letters


def _columns(setup: Setup, reference: Sequence[str]) -> str | None:
    """As changes to the first run's, if those are fewer than its own."""
    if not setup.columns:
        return None
    own, theirs = set(setup.columns), set(reference)
    changes = [f"+ {name}" for name in setup.columns if name not in theirs]
    changes += [f"− {name}" for name in reference if name not in own]
    named = changes if 0 < len(changes) < len(own) else setup.columns
    return f"{len(own):,}: {', '.join(named)}"


def _differences(setups: Sequence[Setup]) -> list[dict[str, Setting | None]]:
    """A setting that only some models have counts if it differs among those."""
    reference = next((setup.columns for setup in setups if setup.columns), ())
    rows: list[dict[str, Setting | None]] = []
    for setup in setups:
        is_same = set(setup.columns) == set(reference)
        row: dict[str, Setting | None] = {
            "model": setup.model,
            "target": setup.target,
            "columns": _columns(replace(setup, columns=reference) if is_same else setup, reference),
            "split": setup.split or None,
            "rows": setup.rows or None,
            "seed": setup.seed,
        }
        for name, value in (dict.fromkeys(_COURSE, "none") | setup.settings).items():
            row[f"{name}_setting" if name in row else name] = value
        rows.append(row)
    names = sorted(dict.fromkeys(name for row in rows for name in row), key=_COURSE.__contains__)
    differing = [name for name in names if len({row.get(name) for row in rows} - {None}) > 1]
    return [{name: row.get(name) for name in differing} for row in rows]


def _alike(outcomes: Mapping[str, Outcome]) -> list[list[str]]:
    """Finished runs that differ by seed alone. A repeat of a seed would understate the spread."""
    groups: list[list[str]] = []
    pools: list[tuple[Setup, set[object], list[str]]] = []
    for name, outcome in outcomes.items():
        seed, rest = outcome.setup.seeds, outcome.setup.unseeded()
        if outcome.state != "finished" or outcome.setup.seed is None:
            groups.append([name])
            continue
        for setup, seeds, names in pools:
            if setup == rest and seed not in seeds:
                seeds.add(seed)
                names.append(name)
                break
        else:
            groups.append([name])
            pools.append((rest, {seed}, groups[-1]))
    return groups


def standings(outcomes: Mapping[str, Outcome], *, pool_seeds: bool = False) -> list[Standing]:
    """In the order in which they were added."""
    letters = _held_out_letters(outcomes)
    groups = _alike(outcomes) if pool_seeds else [[name] for name in outcomes]
    pooled = [Outcome.pooled([outcomes[name] for name in names]) for names in groups]
    differences = _differences([outcome.setup for outcome in pooled])
    return [
        Standing(names, outcome, " ".join(sorted({letters[name] for name in names})), different)
        for names, outcome, different in zip(groups, pooled, differences, strict=True)
    ]


def cautions(rows: Sequence[Standing]) -> list[str]:
    """Reasons not to take the best score for the best model."""
    scored = [row for row in rows if row.outcome.scores]
    sentences = []
    targets = dict.fromkeys(filter(None, (row.outcome.setup.target for row in scored)))
    if len(targets) > 1:
        sentences.append(f"These runs predict different targets: {listing(targets)}.")
    if len({row.held_out for row in scored}) > 1:
        sentences.append(
            "These scores are from different held-out rows, so a gap may be due to the rows and "
            "not the model. Compare those that share a letter."
        )
    if doubted := [row.names[0] for row in scored if row.outcome.doubts]:
        sentences.append(f"There are findings that cast doubt on the scores of {listing(doubted)}.")
    return sentences

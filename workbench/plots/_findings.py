"""Findings, and the cards of a comparison."""

from collections.abc import Callable, Sequence

from workbench._wording import figure, percent
from workbench.plots._geometry import Scene
from workbench.profiling import Comparison, Finding

_SHOWN = 5
_MOST = 200
_GRAVE = 0.75


def findings_scene(
    findings: Sequence[Finding], extras: Callable[[Finding], Scene] = lambda _: {}
) -> Scene:
    """The five that matter most, and the rest to be folded away. `extras` adds to each one."""
    items = [
        {
            "kind": finding.kind.replace("_", " "),
            "isGrave": finding.severity >= _GRAVE,
            "message": finding.message,
            "action": finding.action,
            **extras(finding),
        }
        for finding in findings[:_MOST]
    ]
    rest = f"{len(findings) - _SHOWN:,} more" + f", of which {_MOST - _SHOWN} are listed" * (
        len(findings) > _MOST
    )
    return {
        "first": items[:_SHOWN],
        "rest": items[_SHOWN:],
        "restLabel": rest,
        "count": len(findings),
    }


def overlay_scene(
    comparison: Comparison, name: str, *, sides: tuple[str, str] = ("first", "second")
) -> Scene:
    """One column's two histograms, each as shares of its own table."""
    drift, overlay, *_ = comparison._measured[name]
    first, second = (
        [count / sum(side) for count in side] for side in (overlay.rows_a, overlay.rows_b)
    )
    tallest = max(*first, *second)
    bars = [
        {
            "kind": kind,
            "label": label[:80] or '""',
            "shares": f"{percent(a)} → {percent(b)}",
            "a": round(100 * a / tallest, 1),
            "b": round(100 * b / tallest, 1),
            "tip": f"{label[:80]}: {percent(a)} of the {sides[0]}, {percent(b)} of the {sides[1]}",
        }
        for label, kind, a, b in zip(overlay.labels, overlay.kinds, first, second, strict=True)
    ]
    other = (
        ("New values", f"{drift.new_categories:,}")
        if drift.type == "text"
        else ("KS", figure(drift.ks, digits=2))
    )
    facts = [("PSI", figure(drift.psi, digits=2)), other]
    facts += [
        (f"Missing, {sides[0]}", percent(drift.missing_a)),
        (f"Missing, {sides[1]}", percent(drift.missing_b)),
    ]
    ends = overlay.ends if len(bars) > 1 else None
    return {"name": name, "type": drift.type, "bars": bars, "ends": ends, "facts": facts}

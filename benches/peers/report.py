"""Checks of equal answers, and ratios against their targets."""

from collections.abc import Sequence

OBJECTIVE_TOLERANCE = 1e-5
SCORE_TOLERANCE = 2e-3


class BenchError(Exception):
    """A command failed or two answers differ, so the times mean nothing."""


class Report:
    def __init__(self, judge: bool) -> None:
        self._judge = judge
        self._summary: list[str] = []
        self._failed = False

    def heading(self, text: str) -> None:
        print(f"\n{text}", flush=True)

    def note(self, text: str) -> None:
        print(f"  {text}", flush=True)

    def skip(self, what: str, peer: str) -> None:
        self._conclude("skipped", f"{what}: {peer} was not found")

    def fail(self, what: str, reason: str) -> None:
        self._failed = True
        self._conclude("FAILED", f"{what}: {reason}")

    def check(self, what: str, difference: float, tolerance: float) -> None:
        # Written so that a NaN fails.
        if not difference <= tolerance:
            raise BenchError(f"{what}: off by {difference:.2e}, over {tolerance:.0e}")
        self.note(f"{what}: off by {difference:.1e}, within {tolerance:.0e}")

    def check_objective(self, ours: float, theirs: float) -> None:
        what = f"objective {ours:.6f} against {theirs:.6f}"
        self.check(what, abs(ours / theirs - 1), OBJECTIVE_TOLERANCE)

    def check_scores(self, ours: Sequence[float], theirs: Sequence[float]) -> None:
        if not ours or len(ours) != len(theirs):
            raise BenchError(f"{len(ours)} scores against {len(theirs)}")
        differences = [abs(a - b) for a, b in zip(ours, theirs, strict=True)]
        beyond = (d for d in differences if not d <= SCORE_TOLERANCE)
        worst = max(beyond, default=max(differences))
        self.check(f"{len(ours)} scores", worst, SCORE_TOLERANCE)

    def at_least(self, what: str, value: float, target: float, unit: str = "x") -> None:
        text = f"{what}: {value:,.2f}{unit} (target: at least {target:,}{unit})"
        self._target(value >= target, text)

    def at_most(self, what: str, value: float, target: float, unit: str = "x") -> None:
        text = f"{what}: {value:,.2f}{unit} (target: at most {target:,}{unit})"
        self._target(value <= target, text)

    def ratio(self, what: str, value: float) -> None:
        self._conclude("", f"{what}: {value:,.2f}x (no target)")

    def finish(self) -> int:
        """Prints the summary, and returns the exit status."""
        self.heading("Summary" if self._judge else "Summary (subsets: not judged)")
        for line in self._summary:
            self.note(line)
        return int(self._failed)

    def _target(self, met: bool, text: str) -> None:
        self._conclude(("met" if met else "MISSED") if self._judge else "", text)

    def _conclude(self, verdict: str, text: str) -> None:
        self._summary.append(f"{verdict:8}{text}")
        self.note(f"{verdict} {text}".strip())

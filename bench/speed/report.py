"""Printing results, and how they stand against the goals."""

from .cases import ASKLESS, Behind, Case, Faster, Goal, Memory, Within, Work
from .measure import Result

_MIB = 2**20
_ROW = "  {:<16} {:>10} {:>9} {:>9} {:>9} {:>8} {:>12} {:>9}"
_CHANGES = {
    "model": "the model {}",
    "strategy": "the strategy {}",
    "rounds": "only {} of the rounds timed",
    "rows": "only {:,} of the rows",
    "batch": "{} answers in each",
    "scale": "and its time multiplied by {}",
}

Results = dict[str, Result | str]
"""Each contender's result, or why it has none."""


def heading(case: Case, work: Work) -> str:
    pool = f"{work.rows:,} x {work.columns}"
    if work.filled:
        pool += f" with {work.filled} cells a row"
    method = (
        f"{work.model} + {work.strategy} on {pool}, {work.classes} classes, from {work.answers:,} answers"
    )
    size = f"{work.pool_bytes / _MIB:,.0f} MiB"
    what = {
        "round": f"a round of {work.batch} (mean of {work.rounds}): {method}; the pool is {size}",
        "scoring": f"taking {work.batch}, with no fit (median of {work.rounds}): {method}",
        "simulation": f"{work.rounds} rounds of {work.batch}, each tested: {method}",
        "ask": f"the median `askless ask` on {pool}, against importing the peer",
        "process": f"a Gaussian process on {work.answers:,} answers; askless also asks by {work.strategy}",
        "suggestion": f"a fit on {work.answers} answers, and the next {work.batch} by {work.strategy}",
        "molecules": f"counts of Morgan fragments and atom pairs for {work.rows:,} SMILES",
        "texts": f"loading all-MiniLM-L6-v2 and embedding {work.rows:,} texts of 8 to 200 words",
        "review": f"a simulated review of {work.rounds} single answers among {work.rows:,} abstracts",
        "plates": f"a plate of {work.batch} from {work.rows:,} molecules, from {work.answers:,} answers",
        "stream": f"a stream of {pool}, 5% asked, answers after every {work.batch}; a peer's time is scaled",
        "import": "starting Python and importing NumPy, with and without askless",
        "csv": f"from a mixed CSV file of {pool} to the first question; the peer's imports are not timed",
    }[case.kind]
    for peer, changes in case.changes.items():
        if changes:
            what += f"\n  {peer} has " + ", ".join(
                _CHANGES[name].format(value) for name, value in changes.items()
            )
    return f"\n{case.name}: {what}\n" + _ROW.format(
        "", "seconds", "x askless", "CPU s", "peak MiB", "threads", "first batch", "accuracy"
    )


def row(contender: str, results: Results) -> str:
    result, ours = results[contender], results[ASKLESS]
    if isinstance(result, str):
        return f"  {contender:<16} no result: {result[:160]}"
    ratio = f"{result.seconds / ours.seconds:.1f}" if isinstance(ours, Result) else ""
    cpu = "" if result.cpu is None else f"{result.cpu:.4f}"
    first = "" if result.first is None else f"{result.first:.4f}"
    accuracy = "" if result.accuracy is None else f"{result.accuracy:.3f}"
    peak = f"{result.peak / _MIB:,.0f}"
    return _ROW.format(
        contender, f"{result.seconds:.4f}", ratio, cpu, peak, result.threads, first, accuracy
    ).rstrip()


def verdict(goal: Goal, work: Work, results: Results) -> str:
    """Whether a goal is met, with the figure that decides it."""
    finished = {name: result for name, result in results.items() if isinstance(result, Result)}
    if (ours := finished.get(ASKLESS)) is None:
        return "  undecided: askless has no result"
    match goal:
        case Faster(times, peers) if rivals := [peer for peer in peers if peer in finished]:
            fastest = min(rivals, key=lambda peer: finished[peer].seconds)
            ratio = finished[fastest].seconds / ours.seconds
            met, text = ratio >= times, f"{ratio:.1f} times as fast as {fastest} (goal {times})"
        case Within(times, peer) if peer in finished:
            ratio = ours.seconds / finished[peer].seconds
            met, text = ratio <= times, f"{ratio:.2f} times the time of {peer} (goal {times} at most)"
        case Behind(seconds, peer) if peer in finished:
            added = ours.seconds - finished[peer].seconds
            met, text = added <= seconds, f"adds {1000 * added:.1f} ms (goal {1000 * seconds:.0f})"
        case Memory(pools, megabytes):
            limit = pools * work.pool_bytes + megabytes * 1e6
            met, text = ours.peak <= limit, f"peak of {ours.peak / _MIB:,.0f} MiB (goal {limit / _MIB:,.0f})"
        case _:
            return "  undecided: askless finished, and the peer did not"
    return f"  {'met' if met else 'MISSED'}: {text}"

"""Iterative stratification (Sechidis et al., 2011) that balances mentions, not just a label's presence.

`counts` is (documents, labels) throughout, and `held` is (parts, labels).
"""

from itertools import permutations

import numpy as np

_ROUNDS, _MOST_SWAPS = 30, 4000  # of repair, so that hundreds of labels still take seconds
_CANDIDATES = 200  # documents tried from each side of a swap
_ABSENCE = 100.0  # the cost of a part that lacks a label: as much as the worst error in a share


def stratify(counts: np.ndarray, shares: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each document's part. `shares` are above 0 and add up to 1."""
    # A last label, which every document has once, keeps the parts' sizes right.
    counts = np.column_stack([counts, np.ones(len(counts), counts.dtype)])
    attempts = []
    # Swaps of one pair can get stuck where documents are few, and there a new start is cheap.
    for _ in range(np.clip(10**6 // counts.size, 1, 10)):
        parts = _rarest_label_first(counts, shares, random)
        _repair(parts, counts, shares, random)
        attempts.append((faults := _faults(_held(parts, counts, shares), shares), parts))
        if not any(faults):
            break
    return min(attempts, key=lambda attempt: attempt[0])[1]


def _held(parts: np.ndarray, counts: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return np.array([counts[parts == part].sum(axis=0) for part in range(len(shares))], float)


def _faults(held: np.ndarray, shares: np.ndarray) -> tuple[int, float]:
    """How often a part lacks a label of 10 mentions, and how far the labels of 50 are beyond two points."""
    totals = held.sum(axis=0)
    beyond = np.maximum(abs(held / totals - shares[:, None]) - 0.02, 0)
    return int((held[:, totals >= 10] == 0).sum()), round(beyond[:, totals >= 50].sum(), 9)


def _rarest_label_first(counts: np.ndarray, shares: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A document goes to the part that lacks the largest share of its rarest label."""
    wanted = np.outer(shares, counts.sum(axis=0))
    parts = np.full(len(counts), -1)
    rarest_first = np.argsort(np.count_nonzero(counts[:, :-1], axis=0), kind="stable")
    for label in (*rarest_first, -1):
        for document in random.permutation(np.flatnonzero((counts[:, label] > 0) & (parts < 0))):
            # Counting half of the document's mentions as given keeps a large one out of a small part.
            lacking = (wanted[:, label] - counts[document, label] / 2) / shares
            parts[document] = part = np.argmax(np.round(lacking, 6))
            wanted[part] -= counts[document]
    return parts


def _repair(parts: np.ndarray, counts: np.ndarray, shares: np.ndarray, random: np.random.Generator) -> None:
    """One document can hold a fifth of a label, so a greedy pass overshoots. Swaps bring each label back."""
    held = _held(parts, counts, shares)
    totals = held.sum(axis=0)
    holders = [np.flatnonzero(column) for column in counts.T]
    tries = 0
    for _ in range(_ROUNDS):
        before = held.copy()
        for label, own in enumerate(holders):
            for giver, taker in permutations(range(len(shares)), 2):
                excess = held[:, label] - shares * totals[label]
                is_off = excess[giver] - excess[taker] > max(1, totals[label] / 200)
                if tries == _MOST_SWAPS or not (is_off or not held[taker, label]):
                    continue
                given = random.permutation(own[parts[own] == giver])[:_CANDIDATES]
                if not len(given):
                    continue
                tries += 1
                taken = random.permutation(np.flatnonzero(parts == taker))[:_CANDIDATES]
                # A last row of zeros stands for giving a document and taking none.
                returns = np.vstack([counts[taken], np.zeros(len(totals))])
                change = _change_of_cost(counts[given].astype(float), returns, held, shares, giver, taker)
                one, other = np.unravel_index(np.argmin(change), change.shape)
                if change[one, other] < 0:
                    parts[given[one]], parts[taken[other : other + 1]] = taker, giver
                    held[giver] -= (moved := counts[given[one]] - returns[other])
                    held[taker] += moved
        if np.array_equal(held, before):
            return


def _change_of_cost(
    given: np.ndarray, taken: np.ndarray, held: np.ndarray, shares: np.ndarray, giver: int, taker: int
) -> np.ndarray:
    """(given, taken): what swapping each pair does to the squared errors of the shares, and to the absences."""
    totals = held.sum(axis=0)
    weights = np.minimum(totals, 100) / totals**2  # a rare label cannot be exact, and must not upset the others
    slope = weights * (held[taker] - held[giver] - (shares[taker] - shares[giver]) * totals)
    errors = (given @ slope + given**2 @ weights)[:, None] + (taken**2 @ weights - taken @ slope)
    errors -= 2 * (given * weights) @ taken.T

    def more_absences(part: int, leaving: np.ndarray, coming: np.ndarray) -> np.ndarray:
        after = (leaving == held[part]).astype(float) @ (coming == 0).T
        return (1 + shares[part]) * (after - np.count_nonzero(held[part] == 0))  # the largest part is served first

    absences = more_absences(giver, given, taken) + more_absences(taker, taken, given).T
    return np.round(2 * errors + _ABSENCE * absences, 6)  # so that no machine's rounding breaks a tie

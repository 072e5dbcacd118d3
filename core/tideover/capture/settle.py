"""Turning findings into memories: a new one, a repeat of an old one, or its reversal."""

import os
import time
from collections.abc import Sequence
from typing import Any

from tideover.base.findings import Extraction, Finding, Retraction
from tideover.base.memory import Memory
from tideover.capture.settling import (
    outcomes,
    placing,
    remarks,
    retractions,
    sightings,
    strengthening,
)
from tideover.capture.settling.sightings import Source
from tideover.capture.settling.weighing import Bearing, claim_of, says_the_same
from tideover.extract.extractor import describe
from tideover.extract.relate.claims import claim
from tideover.extract.relate.compare import Relation, compare
from tideover.store import changes, connection, forgetting, memories
from tideover.store.connection import Store

__all__ = ["Source", "settle", "settle_one", "withdraw"]

_QUOTES_CHECKED = 30


def settle(store: Store, source: Source, extraction: Extraction) -> None:
    """Apply an extraction, inside the caller's transaction. Doing it twice changes nothing."""
    by_turn: dict[int, list[Finding | Retraction]] = {}
    steps: list[Finding | Retraction] = [*extraction.retractions, *extraction.findings]
    for step in sorted(steps, key=lambda step: step.clause):
        by_turn.setdefault(step.turn, []).append(step)
    # What is said in one repository does not overturn the user's rules for all of them.
    heeds_remarks = store.folder != connection.user_folder()
    for index in sorted({*by_turn, *range(source.fresh, len(source.turns))}):
        for step in by_turn.get(index, ()):
            if isinstance(step, Retraction):
                retractions.retract(store, source, step)
            else:
                _settle_finding(store, source, step)
        if heeds_remarks and index >= source.fresh:
            kept = [step for step in by_turn.get(index, ()) if isinstance(step, Finding)]
            for remark in remarks.of_turn(index, source.turns[index], kept):
                _settle_remark(store, source, remark)


def settle_one(store: Store, finding: Finding, **fields: Any) -> Memory:
    """Store a memory on purpose, and return it, or else the memory that it repeats.

    `fields` override the finding's. It overturns another only if it says so in plain words.
    """
    given = {"id": os.urandom(10).hex(), "said_at": time.time(), "explicit": True} | fields
    new = _draft(finding, **given)
    with store.writing():
        bearing = placing.bearing_of(store, new, cautious=True)
        return placing.place(store, new, bearing, cautious=True)


def withdraw(store: Store, session: str, numbers: Sequence[int]) -> None:
    """Retire what only these turns had settled, since the person has rewound them."""
    retractions.withdraw(store, session, numbers)


def _settle_finding(store: Store, source: Source, finding: Finding) -> None:
    if new := _unsettled(store, source, finding):
        memory = placing.place(store, new, _bearing(store, source, new, finding.turn))
        source.sight(store, new.id, memory.id, finding.turn)
        _drop_overturned_quotes(store, source, new, finding.turn)


def _settle_remark(store: Store, source: Source, remark: Finding) -> None:
    said = claim(remark.text)
    changes_course = not said.marks.isdisjoint(("turning", "leaning"))
    if not (new := _unsettled(store, source, remark)):
        return
    _drop_overturned_quotes(store, source, new, remark.turn)
    bearing = _bearing(store, source, new, remark.turn)
    # "Run it with npm" is a request, unless it names the subject of what it goes against.
    verdicts = [bearing.verdicts[old.id] for old in bearing.overturns]
    if any(changes_course or (each.exact and each.closeness > 0) for each in verdicts):
        old = bearing.overturns[0]
        described = describe(remark.text)._replace(turn=remark.turn, clause=remark.clause)
        kind = old.kind if old.kind in ("rule", "decision") else "correction"
        finding = described._replace(kind=kind, scope=old.scope, explicit=False)
        _settle_finding(store, source, finding)
    elif len(said.terms) > 1 and (twin := next(iter(bearing.twins), None)):
        if twin.status == "active" and twin.scope != "session" and says_the_same(twin, new):
            repeat = _draft(remark, said_at=new.said_at, confidence=0.0, importance=0.0)
            strengthening.strengthen(store, twin, repeat)
            source.sight(store, new.id, twin.id, remark.turn)


def _unsettled(store: Store, source: Source, finding: Finding) -> Memory | None:
    """Return the memory that a finding would be, unless it was settled or forgotten before."""
    name, at = source.name(finding.turn, finding.clause), source.turns[finding.turn].at
    if changes.is_forgotten(store, name) or forgetting.was_forgotten(store, finding.text, at):
        return None
    if known := sightings.memory_at(store, name) or (name if memories.get(store, name) else ""):
        source.sight(store, name, known, finding.turn)
        return None
    where = {"harness": source.harness, "session": source.session, "branch": source.branch}
    return _draft(finding, id=name, said_at=at, **where)


def _bearing(store: Store, source: Source, new: Memory, turn: int) -> Bearing:
    just_before = next(iter(source.settled_before(store, turn).values()), [])
    return placing.bearing_of(store, new, adjacent=just_before)


def _draft(finding: Finding, **given: Any) -> Memory:
    fields = finding._asdict()
    for name in ("turn", "clause", "reverses", "features"):
        del fields[name]
    fields |= {"confirmed_at": given["said_at"]} | given
    if fields["speaker"] == "agent":
        fields["pinned"] = False
    if (fields["scope"], fields["speaker"]) == ("user", "agent") or (
        fields["scope"] == "branch" and not fields.get("branch")
    ):
        fields["scope"] = "repository"
    return Memory(**fields)


def _drop_overturned_quotes(store: Store, source: Source, new: Memory, turn: int) -> None:
    """A quote was never a memory, but it can be reversed like one."""
    said = claim_of(new)
    if new.speaker == "agent" or said.marks.isdisjoint(("turning", "leaning")):
        return
    sql = "SELECT turn, clause, text FROM quotes WHERE session = ? AND turn < ? ORDER BY turn DESC"
    values = (source.session, source.numbers[turn], _QUOTES_CHECKED)
    for n, clause, text in store.rows(f"{sql} LIMIT ?", values):
        if compare(claim(text), said).relation >= Relation.UNCLEAR:
            outcomes.drop_quote(store, source.session, n, clause)

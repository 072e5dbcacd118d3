"""Any number of plausible memories, the same on every run, to fill a store with."""

import random


def _list(text):
    return [each.strip() for each in text.split(",")]


_AREAS = _list(
    """ledger, roster, timetable, catalogue, itinerary, playlist, survey, forecast, manifest,
    voucher, auction, tournament, greenhouse, fleet, payroll, syllabus, gallery, podcast,
    lease, claim, shift, donation, referral, warranty, parcel, ballot, exhibit, harvest,
    berth, locker, permit, badge, timesheet, quote, tender, dispatch, appointment,
    prescription, enrolment, scholarship, festival, membership, inspection, turbine,
    pipeline, meter, tariff, portfolio, mortgage, pension, royalty, manuscript, archive,
    kiosk, leaderboard, waitlist, floor plan, seating, cargo, customs"""
)
_PARTS = _list(
    """importer, scheduler, parser, resolver, validator, wizard, panel, worker, adapter,
    serializer, summary view, editor, indexer, reconciler, planner, gateway, sync job,
    preview, filter, widget, calculator, matcher, publisher, loader, digest, tracker,
    builder, controller, sidebar, report"""
)
_DUTIES = _list(
    """skip archived entries, keep the original order, trim leading spaces,
    reject negative amounts, group rows by owner, show the newest item first,
    ignore hidden sheets, round half to even, treat a blank field as unknown,
    emit one event for each change, stop at the first mismatch,
    fall back to the previous snapshot, keep unknown keys, run after the nightly import,
    compare by checksum, leave drafts untouched, record who approved it,
    return an empty list, read its limits from the contract, collapse repeated warnings,
    mark partial results, wait for both signatures, carry the remainder forward,
    hide withdrawn offers, use the supplier's own code, accept semicolons as separators,
    flag gaps in the numbering, process one region at a time, preserve attachments,
    recompute totals on save, refuse overlapping ranges, label estimates as such,
    expose a dry-run option, copy the parent's defaults, truncate notes at 500 characters,
    count weekends separately"""
)
_CHOICES = _list(
    """a lookup table/a switch statement, one shared queue/a queue for each site,
    a state machine/flags, a materialised view/a nightly script,
    plain functions/a plugin system, a side drawer/a new page, batches of 200/single writes,
    a bitmask/separate columns, an outbox table/direct calls,
    a checksum/the modification time, inline editing/a dialog,
    a ring buffer/an unbounded list, explicit mapping/reflection, two passes/backpatching,
    a nullable column/a sentinel value, tabs/an accordion, a weekly rollup/raw readings,
    fixed slots/free ranges, a denylist/a score, the vendor's SDK/our own wrapper,
    a tree/a flat list, copy on write/in-place updates"""
)
_REASONS = _list(
    """the auditors asked for it, the upstream feed is unreliable, it halved the run time,
    operators found the old way confusing, the partner's format may change,
    it is easier to review, the earlier version lost entries, finance reconciles by hand,
    the kiosks have little storage, two teams depend on the order, the regulator requires it,
    nobody could debug the other way, month-end volume is ten times higher,
    the field staff work in gloves, old contracts still apply,
    the numbers must match the paper forms, it removed a circular import,
    support asked for it"""
)
_FAULTS = _list(
    """drops the last row, counts cancelled items, shows stale totals, hangs on an empty file,
    mixes up two owners, loses its scroll position, misreads leap days,
    double-counts transfers, ignores the currency sign, leaves orphaned records,
    sorts numbers as text, forgets the filter"""
)
_VERBS = _list("load, build, merge, resolve, sync, render, check, apply, split, fetch, close, rank")


def memories(count, seed=0):
    """Return `count` different (kind, text) pairs."""
    chance, found = random.Random(seed), {}
    while len(found) < count:
        kind, text = _one(chance.choice)
        found[text] = kind
    return [(kind, text) for text, kind in found.items()]


def _one(pick):
    area, part, reason = pick(_AREAS), pick(_PARTS), pick(_REASONS)
    chosen, rejected = pick(_CHOICES).split("/")
    function = pick(_VERBS) + area.title().replace(" ", "") + pick(_AREAS).title().replace(" ", "")
    path = f"src/{area}/{part}.py".replace(" ", "_")
    return pick(
        [
            ("decision", f"The {area} {part} uses {chosen}, not {rejected}, because {reason}."),
            ("decision", f"In {function} we chose {chosen} over {rejected}: {reason}."),
            ("rule", f"The {area} {part} must {pick(_DUTIES)}, since {reason}."),
            ("correction", f"{function} should {pick(_DUTIES)} and {pick(_DUTIES)}."),
            ("fact", f"{path} calls {function}, which has to {pick(_DUTIES)}."),
            ("followup", f"The {area} {part} still {pick(_FAULTS)} when asked to {pick(_DUTIES)}."),
        ]
    )

"""The proof that a rule stays within one session, so that it need only run for the sessions that changed.

A session, action, message or task id belongs to exactly one session, and so does a row that holds one. Start from an id
in the head: a row joined on it is in the same session, and so are that row's other ids. A clause is local when this
reaches every atom, and every id of the head.
"""

from collections.abc import Set

from etl.datalog.plan import ID_TYPES, Applied, Bind, Exists, Fold, Plan, Scan, Signature, Step, Steps, Test, Variable


def why_not_local(plan: Plan, signature: Signature) -> str:
    """The reason that a plan may cross sessions, or nothing when it cannot."""
    ids = {value.name for value, kind in zip(plan.head, signature.args.values(), strict=True) if kind in ID_TYPES}
    if not ids:
        return f'"{signature.name}" has no argument of type session, action, message or task'
    proofs = (_spread(plan.steps, {start}) for start in sorted(ids))
    anchored, stray = max(proofs, key=lambda proof: (proof[1] is None, ids <= proof[0]))
    if stray:
        return f'its atom "{stray.signature.name}" is not joined to the head on a session, action, message or task'
    if not ids <= anchored or not _has_premise(plan.steps):
        return "an id in its head does not come from the rows that it joins"
    return ""


def _has_premise(steps: Steps) -> bool:
    return any(
        isinstance(step, Scan) or (isinstance(step, Fold) and _needs_match(step) and _has_premise(step.steps))
        for step in steps
    )


def _needs_match(fold: Fold) -> bool:
    return bool(fold.keys) and not fold.is_zero_when_empty if fold.function in ("count", "sum") else True


def _spread(steps: Steps, start: Set[str]) -> tuple[set[str], Scan | None]:
    """The variables proved to be ids of the session, and the first atom that is not tied to it."""
    anchored, size = set(start), -1
    stray = None
    while size != len(anchored):
        size = len(anchored)
        strays = [_visit(step, anchored) for step in steps]
        stray = next(filter(None, strays), None)
    return anchored, stray


def _visit(step: Step, anchored: set[str]) -> Scan | None:
    match step:
        case Scan():
            types = step.signature.columns
            ids = {
                v.name for column, v in step.matches.items() if isinstance(v, Variable) and types[column] in ID_TYPES
            }
            if not ids & anchored:
                return step
            anchored |= ids
        case (
            Bind(variable=Variable(name=one), value=Variable(name=other))
            | Test(condition=Applied(sql="({0} = {1})", args=(Variable(name=one), Variable(name=other))))
        ):
            if anchored & {one, other}:
                anchored |= {one, other}
        case Exists():
            return next(filter(None, (_spread(branch, anchored)[1] for branch in step.branches)), None)
        case Fold():
            keys = {variable.name for variable in (*step.given, *step.keys)}
            inner, stray = _spread(step.steps, anchored & keys)
            # A count of zero says nothing about where its keys come from.
            if not stray and _needs_match(step):
                anchored |= inner & keys
                if step.value and step.value.name in inner and step.function in ("min", "max", "first", "last"):
                    anchored.add(step.result.name)
            return stray
    return None

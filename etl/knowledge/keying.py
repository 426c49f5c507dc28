"""The knowledge step of a run: take up the configured tags, and give each new entry a key."""

from duckdb import DuckDBPyConnection

from etl.config import Config
from etl.engine.change import Change
from etl.knowledge.keys import describes, free_key, new_key
from etl.knowledge.sealed import restore
from etl.resources import script
from etl.store import bulk
from etl.store.reading import Row, rows
from etl.tables import table


def settle(change: Change) -> bool:
    if (change.projects or change.is_rebuild) and restore(change):
        return True
    _store_tags(change.con, change.config)
    wanting = rows(change.con, "select * from unkeyed_claims order by file_key is null, ts, claim_id")
    if wanting:
        _issue_keys(change.con, _inherit_keys(change.con, wanting))
    return False


def _store_tags(con: DuckDBPyConnection, config: Config) -> None:
    listed = [(table("tags"), True)]
    if "knowledge" in config.sections:
        from etl.sections import KnowledgeSettings

        listed.append((config.section("knowledge", KnowledgeSettings).tags, False))
    wanted = {(tag, word, is_built_in) for tags, is_built_in in listed for tag in tags for word in tags[tag]}
    if wanted != set(con.execute("from added.tag_words").fetchall()):
        con.execute("delete from added.tag_words")
        bulk.insert(con, "added.tag_words", sorted(wanted))


def _inherit_keys(con: DuckDBPyConnection, wanting: list[Row]) -> list[Row]:
    """Move a key to the new claim where changed rules find other words in the same message.

    Returns the claims that still have no key.
    """
    evidence = [claim["evidence_id"] for claim in wanting]
    orphans = dict(con.execute(script("knowledge/orphans"), {"evidence": evidence}).fetchall())
    remaining, moves = [], {}
    for claim in wanting:
        fitting = (
            key
            for key in orphans.get(claim["evidence_id"], ())
            if key not in moves
            and describes(key, claim["content"])
            and (not claim["is_declared"] or key.startswith(claim["type"]))
        )
        if key := next(fitting, None):
            moves[key] = claim["claim_id"]
        else:
            remaining.append(claim)
    if moves:
        con.execute(script("knowledge/inherit"), {"keys": list(moves), "claims": list(moves.values())})
    return remaining


def _issue_keys(con: DuckDBPyConnection, wanting: list[Row]) -> None:
    wishes = [claim["file_key"] or new_key(claim["type"], claim["content"]) for claim in wanting]
    stem = min((len(wish.rstrip("-")) for wish in wishes), default=0)
    stems = list({wish[:stem] for wish in wishes})
    [(clashing, last)] = con.execute(script("knowledge/clashing"), {"stem": stem, "stems": stems}).fetchall()
    taken = set(clashing or ())
    issued = []
    for position, (claim, wish) in enumerate(zip(wanting, wishes, strict=True), start=last + 1):
        key = free_key(wish, claim["content"], taken)
        taken.add(key)
        anchor = {name: claim[name] for name in ("project", "type", "claim_id", "session_id", "evidence_id")}
        issued.append({"key": key, "position": position, **anchor})
    bulk.insert(con, "added.knowledge_keys", issued)

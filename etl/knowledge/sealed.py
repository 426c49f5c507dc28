"""Keeping an entry's reviews, feedback and keys through `etl forget`.

Keys and edits repeat the forgotten words, so they are stored encrypted, with the entry's own wording as the secret.
That wording is not kept. Any claim with the same wording decrypts them: at once if other evidence for the entry is
left, else when someone says it again.
"""

import hashlib
import re
import secrets
from collections import defaultdict
from collections.abc import Iterator, Mapping

import orjson
from duckdb import DuckDBPyConnection

from etl.engine.change import Change
from etl.knowledge.keys import new_key, slug_words
from etl.knowledge.vocabulary import TYPES
from etl.knowledge.word_order import is_reordering, terms_of
from etl.resources import script
from etl.sql import among
from etl.store import bulk
from etl.store.forgotten import retired
from etl.store.reading import Row, rows
from etl.text import folded

_SALT_BYTES = 16
_REVIEWED = ("claim_id", "project", "session_id", "evidence_id", "ts", "type", "kind", "content", "source", "basis")
_ANCHOR = ("claim_id", "project", "session_id", "evidence_id")
_HELD = {
    "keys": "from shaken_keys",
    "reviews": """select distinct entry_id, verdict, if({is_named}, null, edited_content) as edited_content,
        edited_type, reviewed_at from added.knowledge_reviews join shaken_claims using (claim_id)
        where verdict <> 'carried'""",
    "feedback": "select entry_id, key, verdict, ts from added.feedback join shaken_keys using (key)",
    "lines": "select entry_id, key, line_hash from added.exported_lines join shaken_keys using (key)",
}


def seal(con: DuckDBPyConnection, conditions: Mapping[str, str], *, is_matching: bool) -> None:
    """Seal what belongs to the entries that a forgetting is about to touch. `conditions` choose the rows that go."""
    con.execute(script("knowledge/shaken").format(reviews=conditions["added.knowledge_reviews"]))
    entries: dict[str, dict[str, list[Row]]] = defaultdict(lambda: {part: [] for part in ("claims", *_HELD)})
    parts = _HELD | {"claims": script("knowledge/claims").format("c.claim_id in (select claim_id from shaken_claims)")}
    for part, sql in parts.items():
        for row in rows(con, sql.format(is_named="holds(edited_content)" if is_matching else "false")):
            entries[row.pop("entry_id")][part].append(row)

    records, keys = [], []
    for held in entries.values():
        claims = held.pop("claims")
        is_plain = {key["key"] for key in held["keys"]} == {new_key(one["type"], one["content"]) for one in claims}
        if is_plain and len(held["keys"]) == 1 and not (held["reviews"] or held["feedback"] or held["lines"]):
            continue  # The same key will be issued again, so no trace is needed.
        said = _spelled(claims, [])
        for key in held["keys"]:
            keys.append(key["key"])
            # A key is restored only if the entry still has all of these words. Its other parts are a type or a hash.
            key["words"] = [word for word in _words_of(key["key"]) if word in said]
        for secret, order in {pair for claim in claims for pair in _secrets(claim)}:
            salt, plain = secrets.token_bytes(_SALT_BYTES), orjson.dumps([order, held])
            records.append({"lookup": _lookup(secret), "sealed": salt + _ciphered(plain, salt, secret)})
    bulk.insert(con, "added.sealed_verdicts", records)
    for statement in script("knowledge/release").split(";"):
        con.execute(statement, [keys])


def restore(change: Change) -> bool:
    """Decrypt the rows sealed with the wording of a changed project's claim, and attach them to that claim.

    Returns whether there were any.
    """
    con = change.con
    waiting = dict(con.execute("select lookup, list(sealed) from added.sealed_verdicts group by lookup").fetchall())
    if not waiting:
        return False
    changed = "true" if change.is_rebuild else f"c.project is null or {among('c.project', change.projects)}"
    entries = defaultdict(list)
    opened: dict[tuple[str, bytes], list[Row]] = defaultdict(list)
    spent = set()
    for claim in rows(con, script("knowledge/claims").format(changed)):
        entries[claim["entry_id"]].append(claim)
        for sealed, plain in _opened_by(claim, waiting) if claim["edit_of"] is None else ():
            spent.add(sealed)
            opened[claim["entry_id"], plain].append(claim)
    if not opened:
        return False

    attaching = _Attaching(con)
    for (entry, plain), claims in opened.items():
        held = orjson.loads(plain)
        attaching.add(held, claims, entries[entry])
        for edit in filter(None, (review["edited_content"] for review in held["reviews"])):
            spent.update(dict(_opened_by(claims[0] | {"content": edit, "topic": None}, waiting)))
    attaching.store()
    con.execute("delete from added.sealed_verdicts where sealed in (select unnest(?::blob[]))", [list(spent)])
    return True


class _Attaching:
    """Collects the rows to restore.

    They were sealed once for each wording of the entry, so it skips those that are already there.
    """

    def __init__(self, con: DuckDBPyConnection) -> None:
        self.con = con
        self.owners = dict(con.execute("select key, claim_id from added.knowledge_keys").fetchall())
        self.keys: list[Row] = []
        self.reviews: list[Row] = []
        self.feedback: list[Row] = []
        self.lines: list[Row] = []

    def add(self, held: Mapping[str, list[Row]], claims: list[Row], entry: list[Row]) -> None:
        first, members = claims[0], {claim["claim_id"]: claim for claim in entry}
        said = _spelled(entry, held["reviews"])
        names = {}
        for key in held["keys"]:
            name = key["key"]
            is_free = self.owners.get(name, first["claim_id"]) in members
            is_kept = is_free and retired(name) not in self.owners and all(word in said for word in key["words"])
            names[name] = name if is_kept or not key["type"] else retired(name)
            if names[name] not in self.owners:
                anchor = members.get(key["claim_id"], first)
                self.owners[names[name]] = anchor["claim_id"]
                row = {"key": names[name], "type": key["type"] if is_kept else "", "position": key["position"]}
                self.keys.append(row | {column: anchor[column] for column in _ANCHOR})
        project = {"project": first["project"]}
        self.feedback += [row | project | {"key": names[row["key"]]} for row in held["feedback"]]
        self.lines += [row | project for row in held["lines"] if names[row["key"]] == row["key"]]
        for claim in claims:
            self.reviews += [review | {column: claim[column] for column in _REVIEWED} for review in held["reviews"]]

    def store(self) -> None:
        bulk.insert(self.con, "added.knowledge_keys", self.keys)
        for table, records in {"knowledge_reviews": self.reviews, "feedback": self.feedback}.items():
            self.con.execute(f"create or replace temp table restored as from added.{table} limit 0")
            bulk.insert(self.con, "restored", records)
            self.con.execute(f"insert into added.{table} from restored except from added.{table}")
        self.con.execute("create or replace temp table restored as from added.exported_lines limit 0")
        bulk.insert(self.con, "restored", self.lines)
        self.con.execute("""
            update added.exported_lines as line set key = restored.key, project = restored.project
            from restored where line.line_hash = restored.line_hash and line.key = ''
        """)


def _opened_by(claim: Row, waiting: Mapping[bytes, list[bytes]]) -> Iterator[tuple[bytes, bytes]]:
    """Each sealed row that is about this claim, and what it holds."""
    for secret, order in _secrets(claim):
        for sealed in waiting.get(_lookup(secret), ()):
            first_order, held = orjson.loads(_ciphered(sealed[_SALT_BYTES:], sealed[:_SALT_BYTES], secret))
            if is_reordering(tuple(first_order), order):
                yield sealed, orjson.dumps(held)


def _secrets(claim: Row) -> Iterator[tuple[bytes, tuple[str, ...]]]:
    """The secrets that a claim gives, one for each way in which two claims can be the same.

    Those are: the same telling words in order, the same terms in any order, and the same stance on a topic. The terms
    come with their order, since the opposite claim may have the same terms.
    """
    content = folded(claim["content"])
    yield orjson.dumps([claim["project"], slug_words(content) or content]), ()
    if terms := terms_of(content):
        yield orjson.dumps([claim["project"], {"terms": sorted(terms)}]), terms
    if claim["topic"]:
        yield orjson.dumps([claim["project"], claim["topic"], claim["stance"]]), ()


def _lookup(secret: bytes) -> bytes:
    return hashlib.sha256(secret).digest()


def _ciphered(data: bytes, salt: bytes, secret: bytes) -> bytes:
    """Encrypt or decrypt: the two are the same operation."""
    stream = hashlib.shake_256(salt + secret).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))


def _words_of(key: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", key.lower()) if word not in TYPES]


def _spelled(claims: list[Row], reviews: list[Row]) -> set[str]:
    """The words that a key could take from these claims and edits."""
    texts = [*(claim["content"] for claim in claims), *(review["edited_content"] or "" for review in reviews)]
    said = {
        word for text in texts for word in (*slug_words(text), *_words_of(new_key(TYPES[0], text)), *_words_of(text))
    }
    return said.union(*(_words_of(claim["file_key"] or "") for claim in claims))

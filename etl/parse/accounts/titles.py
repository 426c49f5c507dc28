"""Titles from subjects, plans, branches and requests, graded by whether they name a piece of work."""

import re

from etl.parse.accounts.grades import FAIR, GOOD, POOR, Graded, shortened
from etl.parse.accounts.statements import is_past
from etl.parse.prose.sentences import paragraphs, sentences
from etl.tables import listed_words, pattern

LONGEST = 160
_LONGEST_REQUEST = 110

_COMMIT_TYPE = re.compile(r"^[a-z]+(?:\([^()]*\))?!?: ")
# A script without spaces has a word in about every two characters.
_WORDS = re.compile(r"[\u3040-\u9fff]{1,2}|[^\W\d_][\w'’]*(?:[./]\w+)*|\d+(?:\.\d+)+").findall
_FENCED = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
_HEADINGS = re.compile(r"^(#{1,3}) +(.+)", re.MULTILINE).findall
_ATTACHMENT = re.compile(r"\[(?:Image|Pasted text) #\d[^\]]*\]|^/[\w:-]+(?: +|$)|(?<!\S)@(?=[\w./-]+\.\w)")
_BRANCH_NOISE = re.compile(r"^\d{6,8}-|^worktree-|-(?=[a-z]*[A-Z\d])(?=.*[A-Za-z])[A-Za-z\d]{5}$|-\w{20,}$")
_CLAUSE_END = re.compile(r"(?<=.{30})(?: [—–] |: |; |\. | \()(?=[^`]*(?:`[^`]*`[^`]*)*$)")
_POINTS_BACK = re.compile(r"(?i)\b(?:it|this|(?<!sure )that|these|those|them|both|too|again|above|there)\b").search


def of_subject(subject: str | None, *, is_all: bool = False) -> Graded:
    """Grade a text that was written as a title: a commit's, a pull request's, a plan's or a session's.

    A title about upkeep gets a lower grade, unless it `is_all` of the work, as a pull request's is.
    """
    title = shortened(subject or "", LONGEST)
    named = naming_words(_COMMIT_TYPE.sub("", title))
    if not named or pattern("accounts", "chores").search(title):
        return Graded(title or None)
    is_whole = len(named) > 1 or len(title.split()) > 2
    return Graded(title, GOOD if is_whole and (is_all or not pattern("accounts", "upkeep").search(title)) else FAIR)


def of_commit(subject: str | None, told: Graded) -> tuple[Graded, Graded]:
    """Its title and approach. A chore's body tells only of the chore, and a release's of what is in it."""
    title = of_subject(subject)
    if title.text and title.text.isascii() and len(title.text.split()) < 3:
        title = Graded(title.text, min(title.grade, FAIR))
    if title.text and told.text and pattern("accounts", "releases").search(title.text):
        title = Graded(shortened(f"{title.text}: {sentences(told.text)[0].rstrip('.')}", LONGEST), title.grade)
    return title, told if title.grade else Graded(told.text, min(told.grade, FAIR))


def of_pull_request(subject: str, branch: str | None = None) -> Graded:
    """The title that GitHub proposes, "Kim/trim names", is only the branch's name."""
    if branch and _WORDS(subject.lower().replace("/", " ")) == _WORDS(re.sub("[/_]", " ", branch.lower())):
        return Graded(of_branch(branch).text, min(of_branch(branch).grade, FAIR))
    return of_subject(subject, is_all=True)


def of_session(title: str) -> Graded:
    """The client may name a session as a branch is named."""
    return of_branch(title) if "-" in title and " " not in title else of_subject(title)


def is_plan_file(path: str) -> bool:
    return bool(pattern("accounts", "plan_files").search(path))


def of_plan(plan: str) -> Graded:
    """Its first heading, unless that is a section's like "Context"."""
    headings = _HEADINGS(_FENCED.sub("", plan))
    first = headings[0][1] if headings else plan.strip().partition("\n")[0]
    title = of_subject(pattern("accounts", "plan_labels").sub("", first.replace("**", "").strip(" #\r")))
    is_section = len(headings) > 1 and headings[0][0] == headings[1][0] and len(first.split()) < 3
    return title if title.grade and not is_section else Graded()


def of_branch(branch: str) -> Graded:
    """`kim/trim-names` reads "Trim names"."""
    *folders, name = branch.split("/")
    name = _BRANCH_NOISE.sub("", name) if folders[:1] == ["claude"] else re.sub(r"^\d{6,8}-", "", name)
    words = re.split(r"[-_]+", re.sub(r"(?i)^[a-z]{2,6}-\d+-(?=\w+-)|^\d+-|-(?=.*\d)[\da-f]{7,}$", "", name))
    # The client makes up the name of a worktree's branch.
    if words[0] == "worktree" or branch.startswith("#") or not (named := naming_words(" ".join(words))):
        return Graded()
    if folders and folders[-1] in ("fix", "bugfix", "hotfix") and words[0] not in listed_words("accounts", "verbs"):
        words.insert(0, "fix")
    return Graded(_capitalised(shortened(" ".join(words), LONGEST)), GOOD if len(named) > 1 else FAIR)


def of_request(request: str) -> Graded:
    """The sentence that asks for a change, else the first that says anything."""
    written = paragraphs(_ATTACHMENT.sub("", request[:1500]))[:3]
    said = [_without_opener(sentence) for paragraph in written for sentence in paragraph.sentences[:4]]
    said = [line for line in said if len(naming_words(line)) > 1 and not pattern("accounts", "chores").search(line)]
    for sentence in said:
        for wish in (sentence, *pattern("accounts", "asks").split(sentence)[1:]):
            if _is_order(wish := _without_opener(wish).rstrip("?")):
                return Graded(_capitalised(shortened(wish, _LONGEST_REQUEST)), GOOD)
    if said:
        return Graded(_capitalised(shortened(said[0], _LONGEST_REQUEST)), FAIR)
    return Graded(shortened(request, LONGEST) or None, POOR)


def of_statement(statement: str) -> Graded:
    """For a summary's first statement of a change."""
    title = shortened(_CLAUSE_END.split(statement)[0].rstrip(".!"), _LONGEST_REQUEST)
    is_deed = is_past(title.partition(" ")[0]) and len(naming_words(title)) > 2
    return Graded(title, min(of_subject(title).grade, GOOD if is_deed else FAIR))


def _without_opener(sentence: str) -> str:
    rest = pattern("accounts", "openers").sub("", sentence)
    return rest.rstrip(" .:" if rest == sentence else " .:?")


def _is_order(wish: str) -> bool:
    """It starts with a verb of change, and names what is to change."""
    words = wish.lower().split()
    if len(naming_words(wish)) < 2 or _POINTS_BACK(" ".join(words[:2] if len(words) > 8 else words)):
        return False
    return words[words[0].endswith("ly") and len(words) > 1] in listed_words("accounts", "verbs")


def naming_words(text: str) -> list[str]:
    return [word for word in _WORDS(text.lower()) if word not in listed_words("accounts", "empty_words")]


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:] if text.split()[0].isalpha() else text

"""Text that reaches a session from elsewhere, inside a tag: from another agent, a chat channel or a schedule."""

import re

Piece = tuple[str, str, str]  # author, kind, text

FROM_AGENT = re.compile(
    r"<(?:teammate|cross-session|agent)-message[\s>]|\[Cross-session |This came from another Claude session"
    r"|(?:Another Claude session|The coordinator) sent a message(?: while you were working)?:(?:$|\n|\s*<)"
)
FROM_CHANNEL = re.compile(r"(?:A message arrived from [^\n]{1,200}:\s*)?<channel\s(?=[^<>]{0,2000}?source=)")
CHANNEL_TAG = re.compile(r"<channel\s([^<>]{0,2000})>|</channel>")
ATTRIBUTE = re.compile(r'\b(\w+)="([^"]*)"')
CHAT = re.compile(r"(?:chat|channel|conversation|room|group)(?:_?id|_name)?")
SENDERS = ("user", "user_id", "user_name", "username", "sender", "sender_id")
# Abbot, Cabot, Chabot and Talbot are people.
BOT_NAME = re.compile(r"(?i)(?:\[bot\]|(?<!\bab|\bca)(?<!cha|tal)bot|^renovate|^github-actions)$")
FROM_SCHEDULE = re.compile(
    r"<scheduled-task(?:\s[^<>]{0,2000})?>\s*"
    r"(?:This is an automated run[^\n]*\s*)?"
    r"(?:---\n(?:\w[\w-]*:[^\n]*\n)+---\n)?"
)
PASTE_TAG = re.compile(r"<pasted_content(?: [^<>]{0,200})?>\n?|\n?</pasted_content(?: [^<>]{0,200})?>")
OPENING_TAG = re.compile(r"<([\w-]+)")


def opened(text: str, kind: str) -> Piece | None:
    """Who sent this text and what they said, if it is in one of the tags. `kind` is that of the user's own words."""
    if FROM_AGENT.match(text):
        return "harness", "teammate", text
    if FROM_CHANNEL.match(text):
        return _from_channel(text, kind)
    if preamble := FROM_SCHEDULE.match(text):
        task = _before(text[preamble.end() :], "</scheduled-task>").strip()
        return ("human", "scheduled", task) if task else ("harness", "injected", text)
    return None


def without_paste_tags(text: str) -> str:
    return PASTE_TAG.sub("", text).strip() if "<pasted_content id=" in text or "</pasted_content" in text else text


def is_left_open(text: str) -> bool:
    """The client closes its tags, so a text that opens one and never closes it is a person writing about the tag."""
    tag = OPENING_TAG.match(text)
    return tag is not None and f"</{tag[1]}" not in text


def _before(text: str, closing: str) -> str:
    return text.rpartition(closing)[0] if closing in text else text


def _from_channel(text: str, kind: str) -> Piece:
    """A message from a chat channel. Only a private chat counts as the user's own words.

    A channel also carries webhooks, bots and everyone in a group. Every tag in the text must agree, so a sender cannot
    pose as the user by writing a tag into a message.
    """
    tags = [dict(ATTRIBUTE.findall(tag[1])) for tag in CHANNEL_TAG.finditer(text) if tag[1] is not None]
    said = CHANNEL_TAG.sub("", _before(text[text.index("<channel") :], "</channel>")).strip()
    if not (said and tags and all(map(_is_person, tags))):
        return "harness", "injected", text
    is_private = all(tag.get("user_id") and tag["user_id"] == tag.get("chat_id") for tag in tags)
    return "human", kind if is_private else "channel", said


def _is_person(tag: dict[str, str]) -> bool:
    senders = [tag[name] for name in SENDERS if tag.get(name)]
    is_bot = any(tag.get(name, "").lower() not in ("", "false", "0") for name in ("bot", "is_bot", "bot_id"))
    is_chat = any(value and CHAT.fullmatch(name) for name, value in tag.items())
    return bool(senders) and is_chat and not is_bot and not any(map(BOT_NAME.search, senders))

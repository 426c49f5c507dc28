"""Telling a claim in another word order from its opposite, which often has the same words."""

import re

_NEGATION = r"\b(?:never|avoid|cannot|can't|won't|instead of|rather than)\b|n't\b"
# "Use" is filler in an order ("use queues"), but not in "workers use queues", where it separates subject from object.
_FILLER = (
    r"(?:^|[,;:.] |(?<=not )|\balways |\bplease )use\b"
    r"|\b(?:an?|the|every|all|our|your|you|we|always|please|do|must|should)\b"
)
# Moving one of these to another word changes a claim's meaning, so each forms one term with the word after it.
_BINDING = (
    "not|no|only|before|after|until|if|unless|when|because|so|then|than|over|from|to|into|for|with|without|by|in|on"
)


def terms_of(content: str) -> tuple[str, ...]:
    text = re.sub(_FILLER, " ", re.sub(_NEGATION, " not", content.lower().replace("’", "'")))
    return tuple(re.findall(rf"(?:(?:{_BINDING}) )*\w+", " ".join(re.findall(r"\w+", text))))


def is_reordering(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Whether the same terms differ by one moved phrase at most. "A calls B" takes two moves to become "B calls A"."""
    changed = [place for place, (one, other) in enumerate(zip(first, second, strict=True)) if one != other]
    if not changed:
        return True
    first, second = (terms[changed[0] : changed[-1] + 1] for terms in (first, second))
    is_swap = len(" ".join(first).split()) == 2
    return not is_swap and any(first[cut:] + first[:cut] == second for cut in range(len(first)))

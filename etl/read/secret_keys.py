"""Secrets that are known by their own form: the keys that services issue, and private keys."""

from collections.abc import Iterator
from typing import Any

from etl.read.secret_shapes import START, Shape, Span, compiled

# Between two lines of a key there may be line numbers, a file name from grep, or the headers of an encrypted key.
_KEY_LINE_GAP = 160
_LINE_BREAK = r"""(?:\\+[rn]|[\s"'+,>#]|\d+(?:→|\t|: ))+"""
_KEY_LINE_AFTER = rf"""{_LINE_BREAK}([A-Za-z0-9+/=]{{1,31}})(?:$|[\r\n\\"']| ?---)"""
_KEY_LINE_BEFORE = rf"""(?:(?:\\n|[\n\t"']|→|^)([A-Za-z0-9+/=]{{1,31}})| ([A-Za-z0-9+/=]{{14,31}})){_LINE_BREAK}$"""
_SHORT_KEY = r"(?:\\+[rn]|\s)+((?:[A-Za-z0-9+/=]+(?:\\+[rn]|\s)+)*?[A-Za-z0-9+/=]+)(?:\\+[rn]|\s)+-+END "

_BEFORE_LETTERS_AND_DIGITS = r"""
    aio_ apify_api_ api_org_ AKCp bkua_ cf[ua]t_ cfk_ CCIPAT_ CLOJARS_ csk- dd[pw]_ EZ[AT]K ico- napi_ NRAK- p8e-
    phx_ pnu_ ramp_sec_ rdme_ re_[A-Za-z0-9]{8}_ rnd_ rpa_ sqco_ vc[piark]_ pcsk_[A-Za-z0-9]+_ tvly-(?:dev|prod)-
"""
_BEFORE_BASE64 = r"""
    ABSK[A-Z] bedrock-api-key-Ym BBDC- CFPAT- duffel_(?:live|test)_ eyJrIjoi fio-u- FLWSECK(?:_TEST)?- fo1_ fm[12][ar]?_
    HRKU-AA NRI[IQ]- ops_eyJ sha256~ sk\.eyJ sl\.u\. tk-us- wandb_v1_ 1//0 ZXlKaGJHY2lP
"""
_BEFORE_HEX = r"""
    fc- lsv2_(?:pt|sk)_ rootly_ sgp_(?:\w+_)? shippo_(?:live|test)_ slk_ sq[apu]_ xkeysib- xsmtpsib- v1\.0-[0-9a-f]+-
"""


def _key(kind: str, prefix: str, rest: str) -> Shape:
    return Shape(kind, prefix, rf"{START}({prefix}{rest})", "format")


def _any_of(prefixes: str) -> str:
    return f"(?:{'|'.join(prefixes.split())})"


def _private_keys(pattern: Any, data: bytes) -> Iterator[Span]:
    """Runs of base64 that follow a private key's BEGIN line or lead to its END line; either may have been cut off."""
    lines: list[tuple[int, int]] = []
    is_open = False
    last = 0
    for match in pattern.finditer(data):
        start, end = match.span()
        piece = match.group()
        is_armour = b" " in piece
        if not is_armour and not _is_key_line(piece):
            continue
        is_near = start - last <= _KEY_LINE_GAP
        if is_armour or not is_near:
            is_private = is_armour and b"PRIVATE" in piece.upper()
            is_end = piece.lstrip(b"- ").startswith(b"END")
            if is_open or (is_near and is_private and is_end):
                yield from _key_body(data, lines, is_open)
            lines = []
            is_open = is_private and not is_end
            if is_open and (short := compiled(_SHORT_KEY).match(data, end, end + 400)):
                yield short.start(1), short.end(1), "private-key"
        if not is_armour:
            lines.append((start + (data[start - 1 : start] == b"\\"), end))
        last = end
    if is_open:
        yield from _key_body(data, lines, is_open)


def _is_key_line(run: bytes) -> bool:
    """Base64 is about two fifths capitals; a path, a hash or a long identifier has far fewer."""
    return (len(run) - len(run.translate(None, bytes(range(65, 91))))) * 6 > len(run)


def _key_body(data: bytes, lines: list[tuple[int, int]], has_start: bool) -> Iterator[Span]:
    """One span for the body, but broken at quotes, so that code and shell keep theirs paired."""
    if not lines:
        return
    first, last = lines[0][0], lines[-1][1]
    before = max(0, first - 60)
    if not has_start and (cut := compiled(_KEY_LINE_BEFORE).search(data[before:first])):
        lines.insert(0, (before + cut.start(cut.lastindex), before + cut.end(cut.lastindex)))
    for _ in range(2):  # The short last line, and PGP's checksum.
        if short := compiled(_KEY_LINE_AFTER).match(data, last, last + 80):
            lines.append(short.span(1))
            last = short.end(1)
    start, end = lines[0]
    for line_start, line_end in lines[1:]:
        if any(quote in data[end:line_start] for quote in (b'"', b"'", b"`")):
            yield start, end, "private-key"
            start = line_start
        end = line_end
    yield start, end, "private-key"


KEYS = (
    Shape(
        "private-key",
        r"PRIVATE KEY(?: BLOCK)? ?---|Private-Lines: ",
        r"-{3,5} ?(?:BEGIN|END) [A-Z0-9 ]+-{3,5}|Private-Lines: \d+|[A-Za-z0-9+/=]{32,}",
        _private_keys,
    ),
    _key("api-key", r"sk-(?:ant|proj|svcacct|service|admin|or|lf)-", r"[\w-]{16,}"),
    _key("api-key", r"sk-[A-Za-z0-9]{12}", r"[\w-]{8,}"),
    _key("api-key", r"(?:gsk_|xai-|pplx-|r8_|hf_|tvly-|nvapi-)[A-Za-z0-9]{4}", r"[A-Za-z0-9]{24}[\w-]*"),
    _key("aws-key", r"(?:AKIA|ASIA|ABIA|ACCA)", r"[A-Z0-9]{16}\b"),
    _key("google-key", r"(?:AIza|GOCSPX-|ya29\.)", r"[\w-]{24}[\w.-]*[\w-]"),
    _key("github-token", r"(?:gh[pousr]_|github_pat_)", r"\w{20,}"),
    _key(
        "gitlab-token",
        r"(?:gl(?:pat|rt|dt|ptt|cbt|ft|ffct|imt|agent|oas|soat)-|GR1348941)",
        r"[\w-]{16}(?:[\w.-]*[\w-])?",
    ),
    _key("slack-token", r"(?:xox[abeoprs]|xapp)-", r"[\w-]{10,}"),
    _key("stripe-key", r"(?:[sr]k_(?:live|test|prod)_|whsec_)", r"[A-Za-z0-9]{16,}"),
    _key("registry-token", r"npm_[A-Za-z0-9]{8}", r"[A-Za-z0-9]{22,}"),
    _key("registry-token", r"(?:pypi-Ag|dckr_[po]at_|rubygems_[0-9a-f]{4})", r"[\w-]{20,}"),
    _key("password", r"(?:npg|AVNS)_", r"[A-Za-z0-9][\w-]{11,}"),
    _key("api-key", r"SG\.", r"[\w-]{16,}\.[\w-]{16,}"),
    _key("api-key", r"(?:shp(?:at|ss|ca|pa)_|do[opr]_v1_|dapi|sbp_|key-|SK)[0-9a-f]{4}", r"[0-9a-f]{28,}(?:-\d)?\b"),
    _key(
        "api-key", r"(?:lin_api_|ntn_|glsa_|glc_|sntry[su]_|sb_secret_|PMAK-|AT[AC]TT3|fig[dp]_|nfp_)", r"[\w=+/-]{24,}"
    ),
    _key(
        "api-key",
        r"(?:tskey-|hv[sb]\.|dp\.(?:pt|ct|sa|scim|audit|st(?:\.[a-z_]+)?)\.|sq0(?:atp|csp)-|pul-|pscale_(?:tkn|pw|oauth)_)",
        r"[\w-]{22,}",
    ),
    _key("api-key", _any_of(_BEFORE_LETTERS_AND_DIGITS), r"[A-Za-z0-9]{20}[\w-]*"),
    _key("api-key", _any_of(_BEFORE_BASE64), r"[\w+/-]{24}(?:[\w.+/=-]*[\w=])?"),
    _key("api-key", _any_of(_BEFORE_HEX), r"[0-9a-f]{30}[\w-]*"),
    _key("api-key", r"(?:secret_|sk_|EAA[B-Z]|cmVmdGtu)[A-Za-z0-9]{4}", r"[A-Za-z0-9]{39,}"),
    _key("api-key", r"(?:LTAI|AKID|API-)[A-Z0-9]", r"[A-Za-z0-9]{16,35}\b"),
    _key("api-key", r"(?:pat-(?:na|eu)\d|HRKU|rh-api)-", r"[0-9a-f]{8}-[0-9a-f-]{27}"),
    _key("api-key", r"A3-[A-Z0-9]{6}-", r"[A-Z0-9-]{29,}"),
    _key("api-key", r"(?:dt0[cs]\d\d|VF\.DM)\.", r"\w{8,}\.\w{16,}"),
    _key("api-key", r"FlyV1 f[mo]\d", r"[\w+/=,-]{40,}"),
    # These are known by a mark in their middle or at their end.
    Shape("api-key", r"\dQ~", r"([\w~.-]{3}\dQ~[\w~.-]{31,})", "format"),
    Shape("api-key", r"JQQJ99", r"([A-Za-z0-9]{40,}JQQJ99[A-Za-z0-9]{16,})", "format"),
    Shape("api-key", r"\.atlasv1\.", r"(\w{14}\.atlasv1\.[\w=-]{40,})", "format"),
    Shape("api-key", r"[0-9a-f]-us\d|_mmk", rf"{START}([0-9a-f]{{32}}-us\d\d?|\w{{36}}_mmk)\b", "format"),
    Shape("api-key", r"pat[A-Za-z0-9]+\.[0-9a-f]{4}", r"(pat[A-Za-z0-9]{14}\.[0-9a-f]{64})", "format"),
    Shape(
        "token", r"\.[GXY][\w-]{5}\.", rf"{START}([MNO][DTjz][\w-]{{22,26}}\.[GXY][\w-]{{5}}\.[\w-]{{27,}})", "format"
    ),
    _key("private-key", r"AGE-SECRET-KEY-1", r"[A-Z0-9]{20,}"),
    # A PEM private key in base64 once more, as Kubernetes keeps it.
    _key("private-key", r"LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)", r"[A-Za-z0-9+/=]+"),
    _key("jwt", r"eyJ", r"[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)*[\w-]"),
    Shape("token", r":AA[\w-]{4}", r"\d{8,10}:(AA[\w-]{30,})", "format"),
    Shape(
        "webhook",
        r"hooks\.(?:slack|zapier)\.com/|/api/webhooks/|/IncomingWebhook/",
        r"(?:hooks\.(?:slack|zapier)\.com/\w+|discord(?:app)?\.com/api/webhooks|/IncomingWebhook)/([\w/-]{20,})",
        "format",
    ),
)

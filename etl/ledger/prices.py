"""Rate cards for `archived.prices`, from genai-prices, rules/tables/prices.toml and the config file's `[prices]`."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time
from importlib.metadata import version
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, Field

from etl.errors import EtlError
from etl.tables import from_tables, table

_MAKERS = ("anthropic", "openai", "google", "deepseek", "moonshotai", "zai", "minimax", "x-ai", "mistral")
_RETIRED_FAST_MODE = {"claude-opus-4-6": 6.0, "claude-opus-4-7": 6.0}  # genai-prices lists only current offers.
_RATES = ("input", "output", "cache_write", "cache_write_1h", "cache_read")
_FIRST, _LAST, _LONGEST = datetime(1, 1, 1), datetime(9999, 1, 1), 2**63 - 1
_WEB_SEARCH = 0.01

Rate = Annotated[float, Field(ge=0, le=1e6)]


class Override(BaseModel, extra="forbid"):
    """Dollars per million tokens. Cache rates that are left out follow Anthropic's usual ratios to input."""

    input: Rate
    output: Rate
    cache_write: Rate | None = None
    cache_write_1h: Rate | None = None
    cache_read: Rate | None = None
    web_search: Rate = _WEB_SEARCH
    fast_factor: Rate | None = None
    since: date | None = None


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class PriceSettings(BaseModel, extra="forbid"):
    models: dict[str, Annotated[list[Override], BeforeValidator(_as_list)]] = {}
    aliases: dict[str, str] = {}


class Card(NamedTuple):
    speed: str
    valid_from: datetime
    valid_until: datetime
    prompt_above: int
    prompt_up_to: int
    input: float
    output: float
    cache_write: float
    cache_write_1h: float
    cache_read: float
    web_search: float
    us_factor: float
    regional_factor: float
    source: str

    def fast(self, factor: float) -> "Card":
        return self._replace(speed="fast", **{rate: getattr(self, rate) * factor for rate in _RATES})


def rate_cards(settings: PriceSettings) -> list[tuple[Any, ...]]:
    """Rows of archived.prices."""
    listed, other_names = _listed()
    cards = dict(listed)

    def resolved(name: str) -> str:
        name = name.lower().removesuffix("[1m]")
        return name if name in cards else other_names.get(_plain(name), _plain(name))

    for name, overrides in settings.models.items():
        # A price under a provider's own spelling is for that spelling alone; it starts from the model's cards.
        model = resolved(name)
        own = model if name.lower().startswith("claude-") and "@" not in name else name.lower().removesuffix("[1m]")
        for override in sorted(overrides, key=lambda override: override.since or date.min):
            cards[own] = _overridden(cards.get(own) or cards.get(model, []), override)
    named = {name: cards[model] for name, model in other_names.items()} | cards
    for alias, target in settings.aliases.items():
        if resolved(target) not in cards:
            raise EtlError(
                f"[prices.aliases] maps {alias!r} to {target!r}, which has no price. "
                f'Correct the name, or add [prices.models."{target}"] with its input and output rates.'
            )
        named[alias.lower().removesuffix("[1m]")] = cards[resolved(target)]
    return [(name, *card) for name, own_cards in named.items() for card in own_cards]


def _plain(name: str) -> str:
    """A Claude model's name as queries/cost/usage.sql reduces it."""
    found = re.fullmatch(
        r"(?:arn:.*/|anthropic/)?(?:[a-z-]+\.)??(?:anthropic\.)?(claude-.+?)"
        r"(?:-v\d)?(?:[-@]\d{8}|[-@]latest)?(?:-v\d(?::\d)?)?",
        name,
    )
    return found[1].replace(".", "-") if found else name


def _overridden(cards: list[Card], override: Override) -> list[Card]:
    since = datetime.combine(override.since, time()) if override.since else _FIRST
    earlier = [card._replace(valid_until=min(card.valid_until, since)) for card in cards if card.valid_from < since]
    ratios = {"cache_write": 1.25, "cache_write_1h": 2.0, "cache_read": 0.1}
    given = override.model_dump(include={*_RATES, "web_search"}, exclude_none=True)
    rates = {rate: override.input * ratio for rate, ratio in ratios.items()} | given
    card = Card("standard", since, _LAST, -1, _LONGEST, **rates, us_factor=1, regional_factor=1, source="config")
    factor = override.fast_factor
    inputs = {card.speed: card.input for card in cards if card.valid_until == _LAST and card.prompt_above < 0}
    if factor is None and "fast" in inputs and inputs["standard"]:
        factor = inputs["fast"] / inputs["standard"]
    return [*earlier, card, *([] if factor is None else [card.fast(factor)])]


@from_tables
def _listed() -> tuple[dict[str, list[Card]], dict[str, str]]:
    """Each model's cards, and the other exact names of models. Prefixes and patterns would price unknown models."""
    from genai_prices.data import providers

    source = f"genai-prices {version('genai-prices')}"
    cards: dict[str, list[Card]] = {}
    other_names: dict[str, str] = {}
    for provider in (provider for provider in providers if provider.id in _MAKERS):
        for model in provider.models:
            is_claude = "claude" in model.id
            name = _plain(model.id.lower())
            own = list(_cards_of(model, name, source)) if is_claude == (provider.id == "anthropic") else []
            if not own or name in cards:
                continue
            cards[name] = own
            for clause in getattr(model.match, "or_", [model.match]):
                spelling = getattr(clause, "equals", "") or (getattr(clause, "starts_with", "") if is_claude else "")
                if spelling and not re.search(r"(@|-\d{4})$" if is_claude else "^$", spelling):
                    other_names.setdefault(_plain(spelling.lower()), name)
    supplement = table("prices")
    for name, rates in supplement["models"].items():
        if name not in cards and name not in other_names:
            own = _overridden([], Override.model_validate(rates))
            cards[name] = [one._replace(us_factor=1.1, regional_factor=1.1, source=supplement["source"]) for one in own]
    return cards, {name: model for name, model in other_names.items() if name not in cards}


def _cards_of(model: Any, name: str, source: str) -> Iterator[Card]:
    fast = [variant for variant in model.price_variants or () if variant.when == {"speed": "fast"}]
    conditions = [price.constraint for price in (model.prices if isinstance(model.prices, list) else [])]
    conditions = [one for one in (*conditions, *(variant.constraint for variant in fast)) if one]
    if not all(hasattr(condition, "start_date") for condition in conditions):
        return  # Rates by the time of day have no place in the table.
    starts = sorted({_FIRST, *(datetime.combine(condition.start_date, time()) for condition in conditions)})
    generation = [int(part) for part in re.findall(r"\d+", name)] if name.startswith("claude-") else []
    factors = (1.1 if generation >= [4, 6] else 1.0, 1.1 if generation >= [4, 5] else 1.0)
    for start, end in zip(starts, [*starts[1:], _LAST], strict=True):
        moment = max(start, datetime(2000, 1, 1)).replace(tzinfo=UTC)
        for speed in ("standard", "fast") if fast else ("standard",):
            prices = model.get_prices(moment, {"speed": "fast"} if speed == "fast" else None)
            rates = [getattr(prices, f"{rate}_mtok", None) for rate in _RATES]
            if rates[0] is None or rates[1] is None:
                return
            # A cache rate that is not listed is no discount and no premium.
            rates[2] = rates[0] if rates[2] is None else rates[2]
            rates[3] = rates[2] if rates[3] is None else rates[3]
            rates[4] = rates[0] if rates[4] is None else rates[4]
            searches = getattr(prices, "web_searches_kcount", None)
            search = _WEB_SEARCH if searches is None else _rate_above(searches, -1) / 1000
            floors = sorted({-1, *(tier.start for rate in rates for tier in getattr(rate, "tiers", ()))})
            for floor, ceiling in zip(floors, [*floors[1:], _LONGEST], strict=True):
                tier = [_rate_above(rate, floor) for rate in rates]
                card = Card._make((speed, start, end, floor, ceiling, *tier, search, *factors, source))
                yield card
                if not fast and name in _RETIRED_FAST_MODE:
                    yield card.fast(_RETIRED_FAST_MODE[name])


def _rate_above(rate: Any, prompt_tokens: int) -> float:
    if not hasattr(rate, "tiers"):
        return float(rate)
    return float(next((tier.price for tier in reversed(rate.tiers) if tier.start <= prompt_tokens), rate.base))

import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal

import genai_prices
import pytest
from genai_prices.data import providers

from wakelog.fleet.money.rates import public_rates
from wakelog.model.events import Usage

MILLION = {"input_tokens": 1_000_000, "output_tokens": 1_000_000}


def cost_of(company, model, **usage):
    company.service.report({"type": "run.ended", "usage": {"model": model} | (usage or MILLION)})
    return company.owner.get("/events", q="is:usage", limit=1)["items"][0]["usage"].get("cost_usd")


def set_price(company, model, input_usd, output_usd, **more):
    return company.owner.post(
        "/prices", {"model": model, "input_usd": input_usd, "output_usd": output_usd, **more}
    )


def test_ten_thousand_small_costs_add_up_exactly_and_an_unknown_model_is_unpriced(company):
    agent = company.agent()
    budget = company.owner.post("/budgets", {"limit_usd": 100})
    agent.report(*[{"type": "run.usage", "usage": {"cost_usd": 0.0004}}] * 10_000)
    agent.report({"type": "run.usage", "usage": {"model": "home-made", "input_tokens": 900}})
    (total,) = company.owner.every("/stats", q="is:usage")
    assert (total["cost_usd"], total["unpriced"]) == ("4", 1)
    assert company.owner.get(f"/budgets/{budget['id']}")["spent_usd"] == "4"


def test_public_rates_agree_with_the_library_for_every_model_it_can_price_by_tokens():
    at, compared = datetime(2027, 1, 3, 2, tzinfo=UTC), 0
    for provider in providers:
        for model in provider.models:
            for read in (1_234, 777_777):
                if (rates := public_rates(f"{provider.id}:{model.id}", at, read)) is None:
                    continue
                if provider.find_model(model.id, all_providers=providers) is None:
                    continue
                theirs = genai_prices.calc_price(
                    genai_prices.Usage(input_tokens=read, cache_read_tokens=1000, output_tokens=57),
                    model.id,
                    provider_id=provider.id,
                    genai_request_timestamp=at,
                )
                ours = rates.cost(Usage(input_tokens=read, cached_tokens=1000, output_tokens=57))
                assert ours == theirs.total_price, (provider.id, model.id)
                compared += 1
    assert compared > 2000


@pytest.mark.parametrize("model", ["gpt-4o", "GPT-4o-2024-08-06", "openai:gpt-4o", "openai/gpt-4o"])
def test_a_public_model_is_priced_on_arrival_with_its_cached_tokens(company, model):
    assert cost_of(company, model, input_tokens=1200, cached_tokens=1000, output_tokens=300) == 0.00475
    assert len(company.owner.search("cost:>0.004")) == 1
    assert company.owner.search("is:unpriced") == []


def test_what_cannot_be_priced_is_never_free(company):
    assert cost_of(company, "gpt-4o", cached_tokens=0) is None
    assert cost_of(company, "groq:whisper-large-v3") is None
    assert cost_of(company, "gpt-4o", input_tokens=10**12) is None
    assert cost_of(company, None) is None


def test_the_given_cost_wins_then_the_whole_name_then_the_longest_prefix(company):
    set_price(company, "gpt-*", 1, 1)
    set_price(company, "gpt-4*", 2, 2)
    set_price(company, "GPT-4o", 3, 3)
    assert [cost_of(company, model) for model in ("gpt-5", "gpt-4.1", "gpt-4o")] == [2, 4, 6]
    assert cost_of(company, "gpt-4o", cost_usd=0, **MILLION) == 0


def test_cached_tokens_have_their_own_price_or_else_that_of_input(company):
    usage = {"input_tokens": 3_000_000, "cached_tokens": 2_000_000}
    for cached, cost in ((None, 0.3), (0, 0.1), ("0.01", 0.12)):
        set_price(company, "own", "0.1", 9, cached_usd=cached)
        assert cost_of(company, "own", **usage) == cost


def test_an_event_is_priced_once_and_stays_a_duplicate_after_the_price_changes(site, company):
    event = {"id": "e1", "type": "run.ended", "usage": {"model": "team/own"} | MILLION}
    set_price(company, "team/own", 1, 2)
    company.service.report(event)
    assert cost_of(site.new_company(), "team/own") is None
    set_price(company, "team/own", 5, 5)
    assert company.service.report(event)["duplicates"] == 1
    assert company.owner.get("/events/e1")["usage"]["cost_usd"] == 3
    assert [Decimal(price["input_usd"]) for price in company.owner.every("/prices")] == [5]
    company.owner.delete("/prices/team%2Fown")
    assert cost_of(company, "team/own") is None
    changes = company.owner.search("is:audit type:admin.price_set,admin.price_removed")
    assert len(changes) == 3


def test_bad_prices_and_those_who_may_not_set_them_are_refused(company):
    price = {"model": "own", "input_usd": 1, "output_usd": 1}
    for field, value in (("input_usd", -1), ("cached_usd", "Infinity"), ("model", "a*b"), ("model", " ")):
        assert field in company.owner.refused(400, "POST", "/prices", price | {field: value})
    for who in (company.agent(), company.member(), company.member("ad", "admin", agents=["designer"])):
        who.refused(403, "POST", "/prices", price)
    company.owner.refused(404, "DELETE", "/prices/own")


def test_the_public_list_is_not_loaded_until_it_is_needed():
    check = "import sys, wakelog.rules; assert 'genai_prices' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)

"""Hold'em in big blinds, its stacks and its chart, and poker's counter-strategies."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from league.serving.http.positions import describe
from league.serving.http.schemas import PositionRequest
from league_envs import make_game
from support.node import script
from support.page import DESKTOP, PHONE, choose_file, enter, fits, paste, press, settle
from support.service import ask

LOGIC = "../../../../league/serving/http/page/logic"
HOLDEM = "league=holdem&simulations=2"


def status(page):
    return page.inner_text("#status")


def facts_after(game, moves):
    facts = describe(game, PositionRequest(moves=moves, details=True))
    return {"view": facts["view"], "player": facts["player"]}


def read(cases):
    """What the page makes of each text, at the position beside it: moves, or a refusal."""
    steps = f"""
    const {{ speechOf }} = await import("{LOGIC}/speech.js");
    for (const [text, facts] of {json.dumps(cases)}) {{
      const {{ split, parse }} = speechOf(facts);
      try {{ say(split(text).map((phrase) => parse(phrase, facts)).join(" ")); }}
      catch ({{ message }}) {{ say(message); }}
    }}"""
    return script("", steps)


# Words and amounts


def test_the_page_says_each_move_as_the_service_does_and_reads_it_back():
    rng, cases = np.random.default_rng(0), []
    for options in (
        "stack=1250",
        "stack=730/2500",
        "stack=60,blinds=1/3",
        "stack=9000,blinds=70/300",
    ):
        game = make_game(f"holdem:{options}")
        for _ in range(6):
            moves = []
            while legal := list(game.legal_moves(game.replay(None, moves))):
                facts = facts_after(game, moves)
                moves.append(str(rng.choice([*legal[:40:13], *legal[1:2] * 4, legal[-1]])))
                if facts["player"] != "chance":
                    cases.append(
                        (game.move_labels(*game.history(None, moves))[-1], facts, moves[-1])
                    )
    steps = f"""
    const {{ labelOf }} = await import("{LOGIC}/speech.js");
    for (const [, facts, move] of {json.dumps(cases)}) say(labelOf(move, facts));"""
    assert script("", steps) == [label.capitalize() for label, *_ in cases]
    assert [move.replace("fold", "f") for move in read(cases)] == [move for *_, move in cases]
    assert {label.split()[0] for label, *_ in cases} == {
        "fold",
        "check",
        "call",
        "bet",
        "raise",
        "all",
    }


def test_typed_amounts_are_big_blinds_unless_they_say_otherwise():
    game = make_game("holdem:stack=10000")
    start, flop = facts_after(game, ""), facts_after(game, "r250c/Qh9s4d/")
    expected = [
        ("raise to 2.5", start, "r250"),
        ("Small\xa0blind: raise\xa0to\t2.5\r\n", start, "r250"),
        ("Raise 2,5", start, "r250"),
        ("2.5bb", start, "r250"),
        ("opens 3 big blinds", start, "r300"),
        ("raise to 1,000 chips", start, "r1000"),
        ("r250c", start, "r250c"),
        ("call .5 2c", start, "c 2c"),
        ("call 10h 9s, 2c", start, "c 10h 9s 2c"),
        ("jam", start, "r10000"),
        ("bet 33%", flop, "r415"),
        ("bets 75% of the pot", flop, "r625"),
        ("all-in for 97.5 BB", flop, "r10000"),
        ("all in for 197.5 bb", flop, "All in is 97.5 bb here. Is the stack the right one?"),
        ("bet 450", flop, "Bet at least 1 bb and at most 97.5 bb. For chips, write 450 chips."),
        ("bet 1.2.3", flop, "Bet at least 1 bb and at most 97.5 bb."),
        ("bet", flop, "Bet at least 1 bb and at most 97.5 bb."),
        ("call 50", start, "It is 0.5 bb to call."),
    ]  # fmt: skip
    assert read(expected) == [move for *_, move in expected]


@pytest.mark.parametrize(("seat", "screen"), [("Small blind", DESKTOP), ("Big blind", PHONE)])
def test_a_played_hand_is_entered_from_either_seat(visit, seat, screen):
    page = visit(HOLDEM, screen)
    press(page, seat, "Pick cards")
    for card in "6h", "7h":
        page.click(f'[data-key="Your card {card}"]')
    expect(page.get_by_label("Your cards")).to_have_value("7h6h")
    press(page, "2.5 bb", "Raise to", "Call 1.5 bb")
    assert page.get_attribute('[data-key="Board card 7h"]', "aria-disabled") == "true"
    page.click('[data-key="Board card Qh"]')
    enter(page, "9s4d")
    press(page, "⅓ pot", "Bet")
    assert page.inner_text(".pot") == "Pot 6.65 bb" and fits(page)
    assert page.locator("#moves > button").all_inner_texts() == ["Fold", "Call 1.65 bb"]
    assert (
        page.inner_text("#spot")
        == "200 bb deep · Pot 6.65 bb · 1.65 bb to call, at pot odds of 20%"
    )
    page = visit(page.url.partition("#")[2], screen)
    words = {"Small blind": "Advice with 7h6h", "Big blind": "opponent's turn"}
    assert words[seat] in page.inner_text("#headline")
    paste(page, "r300c/Qs9s4d/cr777f")
    assert status(page) == "Small blind wins 3 bb"
    assert f"{seat}You7♥︎6♥︎" in page.locator(".seat").last.text_content()
    paste(page, "r300c/7h9s4d/")
    assert "You cannot hold 7h6h here." in page.inner_text("#notice")


def test_the_page_takes_its_own_words_up_to_a_showdown(visit):
    page = visit(f"{HOLDEM}&seat=0&hand=AsAd&moves=r300+c+Qh+9s+4d+r1777")
    assert enter(page, "check") == "It is 14.77 bb to call."
    assert enter(page, "call 14.77 2c check call 5") == "There is nothing to call."
    assert not enter(page, "call 14.77 2c all in")
    assert page.locator("#moves > button").all_inner_texts() == ["Fold", "Call 182.23 bb (all in)"]
    enter(page, "call 3d")
    history = page.text_content("#history")
    assert history.endswith(
        "Big blind: all in for 182.23 bb Small blind: call 182.23 bb (all in) 3d"
    )
    link = page.url
    assert not paste(page, history) and page.url == link
    assert choose_file(page, "hand.txt", b"") == "It is empty."
    press(page, "Close")
    page.get_by_label("Their cards").fill("KsKd")
    page.keyboard.press("Enter")
    settle(page)
    assert status(page) == "Big blind wins 200 bb" and not page.locator(".seat .back").count()


def test_the_leagues_folded_or_unseen_cards_stay_hidden(visit, site):
    page = visit(f"{HOLDEM}&side=1&deal=1", (320, 568))
    assert page.locator("#moves > button").all_inner_texts() == ["Fold", "Call 0.5 bb"] and fits(
        page
    )
    press(page, "Fold")
    assert (
        status(page) == "The league wins 0.5 bb" and page.locator(".seat .card.back").count() == 2
    )
    facts = ask(site, "position", league="holdem", moves="r300c/r777", board="2cAsKd", hand="QhQd")
    assert facts["legal_moves"] == ["f", "c", *(f"r{total}" for total in range(1254, 20001))]
    assert (len(facts["hands"]), facts["view"]["stakes"]) == (1176, [777, 300])


# Stacks and the chart


def test_another_stack_keeps_the_cards_and_as_much_of_the_hand_as_it_allows(visit):
    page = visit(f"{HOLDEM}&seat=1&hand=aks&stack=40&moves=r250+r1500")
    assert page.input_value('[data-key="hand"]') == "AsKs"
    press(page, "Stack of 20 bb")
    assert page.inner_text("#spot").startswith("20 bb deep · Pot 17.5 bb")
    assert "All in for 20 bb" in page.inner_text(".legend")
    field = page.get_by_label("Stack, from 10 to 200 big blinds")
    for typed, refusal in ("12,5", ""), ("9", "Give a stack from 10 to 200 big blinds."):
        field.fill(typed)
        field.press("Enter")
        settle(page)
        expect(field).to_have_value("12.5")
        assert page.text_content("#error") == refusal
    assert page.url.endswith("stack=12.5&moves=r250&hand=AsKs")
    page.go_back()
    expect(field).to_have_value("20")
    assert page.text_content("#history").endswith("raise to 15 bb")
    assert "stack" in visit(f"{HOLDEM}&stack=deep").inner_text("#error")


def test_the_chart_is_the_services_and_is_read_by_keyboard_on_a_phone(visit, site):
    page = visit(f"{HOLDEM}&seat=0&stack=30&moves=r250", (320, 568))
    asked = {"league": "holdem", "stack": 30, "moves": "r250", "simulations": 2}
    chart = ask(site, chart=True, **asked)["chart"]
    cells = [cell for row in chart["grid"] for cell in row]
    assert page.locator(".range button").all_inner_texts() == [cell["hand"] for cell in cells]
    assert fits(page) and page.locator('.range [tabindex="0"]').count() == 1
    page.click('[data-key="range AKs"]')
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".legend thead th").last).to_have_text("AKo")
    for row, (move, label) in zip(
        page.locator(".legend tbody tr").all(), chart["actions"].items(), strict=True
    ):
        name, *shares = row.locator("th, td").all_inner_texts()
        expected = [100 * each["play"][move] for each in (chart, cells[13])]
        assert name.lower() == label
        assert [int(share[:-1]) for share in shares] == pytest.approx(expected, abs=0.51)
    assert page.locator(".combos button").count() == 12
    press(page, "Hold AcKh")
    assert "Advice with AcKh" in page.inner_text("#headline")
    assert page.inner_text(".range .own") == "AKo"
    enter(page, "call AsAdAh")
    assert page.get_attribute('[data-key="range AA"]', "aria-label") == "AA: not in the range"
    assert page.locator(".combos button").count() == 3
    assert "% pot)" in page.inner_text(".candidates") and fits(page)


def test_in_play_nothing_that_is_shown_depends_on_the_leagues_cards(site):
    steps = """
    const tab = newTab("#league=holdem&side=0&stack=20&deal=1&moves=r250&simulations=2");
    const page = await load(url, tab);
    say(page.advice);
    const stream = page.api.stream.bind(page.api);
    page.api.stream = (...call) => (say(call[1]), stream(...call));
    await page.think("range");
    await page.think();
    say([page.facts.dealt, page.link, page.errors]);
    """
    unasked, of_range, hint, ((own, _), link, errors) = script(site.url, steps)
    assert (of_range["moves"], of_range["hand"], of_range["chart"]) == ([], None, True)
    assert (hint["moves"], hint["hand"], hint["stack"]) == (["r250"], own, 20)
    assert not unasked and not errors and "hand" not in link and "deal" not in link


# Counter-strategies


def test_advice_counters_the_kind_that_is_picked_and_only_from_ones_own_seat(visit, site):
    page = visit(f"{HOLDEM}&seat=1&hand=AsKd&stack=10")
    counters = site.service.catalog.find("holdem").facts().counters

    def member_after(action):
        with page.expect_request("**/v1/advice/stream") as sent:
            action()
        settle(page)
        return sent.value.post_data_json.get("member")

    assert (
        member_after(lambda: page.get_by_label("Opponent").select_option("tight"))
        == counters["tight"]
    )
    assert "folds too much" in page.inner_text("#counter") and "against=tight" in page.url
    assert member_after(lambda: press(page, "Call 0.5 bb")) is None
    assert page.inner_text("#range h3") == "Big blind's range"
    press(page, "Play SB", "Fold", "New sitting", "Fold")
    page.get_by_label("The league adapts to my play").check()
    press(page, "Next hand")
    assert "No kind of opponent is clear from 1 earlier hand." in page.inner_text("#reading")
    press(page, "Show the league's range")
    assert page.locator(".range button").count() == 169 and not page.locator(".own").count()


def test_the_league_adapts_to_a_sitting_and_keeps_one_member_through_a_hand(site):
    steps = """
    const tab = newTab("#league=leduc&side=0&adapt=true&simulations=1");
    let page = await load(url, tab);
    const asked = [];
    const stream = page.api.stream.bind(page.api);
    page.api.stream = (...call) => (asked.push(call[1].member), stream(...call));
    let total = 0;
    for (let hands = 0; hands < 60 && !page.game.reading.member; hands += 1) {
      while (!(await settled(page)).isOver) await page.play(page.facts.legal_moves.at(-1));
      total += page.facts.result * (1 - 2 * page.game.side);
      if (!hands) {
        await page.undo();
        while (!(await settled(page)).isOver) await page.play(page.facts.legal_moves.at(-1));
        total = page.facts.result;
        say(page.sitting.hands.length);
      }
      asked.length = 0;
      await page.nextHand();
    }
    say([page.game.reading, total, page.sitting.hands]);
    if (page.game.side === 0) await page.play("r");
    await settled(page);
    await page.change({ adapt: null });
    say([asked, (await load(url, tab)).game.reading.member]);
    await page.newSitting();
    say([page.game.reading, page.sitting.hands, (await settled(page)).errors]);
    """
    once, (reading, total, hands), (asked, kept), fresh = script(site.url, steps)
    seen = [hand["seen"] for hand in hands]
    expected = ask(site, league="leduc", hand="Js", earlier=seen, simulations=1)
    assert reading == {"member": expected["member"], "reason": expected["reason"]}
    assert "'aggressive'" in reading["reason"] and asked == [kept] == [reading["member"]]
    assert once == 1 and total == sum(hand["won"] for hand in hands)
    assert [hand["seat"] for hand in seen[:2]] == [1, 0]
    assert all(("shown" in hand) != hand["moves"].endswith("f") for hand in seen)
    assert fresh == [None, [], []]

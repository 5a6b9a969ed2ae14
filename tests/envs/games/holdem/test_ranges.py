import numpy as np
import pytest

from league_base.errors import InputError
from league_envs.games.holdem.cards import CLASS_NAMES, CLASS_OF_HAND, HANDS, format_hand
from league_envs.games.holdem.ranges import parse_range


def classes(text):
    return {CLASS_NAMES[n] for n in CLASS_OF_HAND[parse_range(text) > 0]}


@pytest.mark.parametrize(
    ("text", "names", "combos"),
    [
        ("QQ+", "QQ KK AA", 18),
        ("AK", "AKs AKo", 16),
        ("ka", "AKs AKo", 16),
        ("ATs+", "ATs AJs AQs AKs", 16),
        ("KTo+", "KTo KJo KQo", 36),
        ("T9s+", "T9s", 4),
        ("22-44", "22 33 44", 18),
        ("44 – 22", "22 33 44", 18),
        ("A5s-A3s", "A5s A4s A3s", 12),
        ("T9s-76s", "T9s 98s 87s 76s", 16),
        ("J9o-T8o", "J9o T8o", 24),
        ("4xs", "43s 42s", 8),
        ("A10s,1010", "ATs TT", 10),
        ("AsKd", "AKo", 1),
        ("k♦a♦", "AKs", 1),
        ("\ufeffaa;kk\r\n\tqq ,, jj,", "AA KK QQ JJ", 24),
        ("QQ+,AKs,A5s:0.5", "QQ KK AA AKs A5s", 24),
        ("AA: 50 %, KK : .25", "AA KK", 4.5),
        ("QQ+,KK:0,AsAh:0.5", "QQ AA", 11.5),
    ],
)
def test_ranges_read_as_players_mean_them(text, names, combos):
    assert classes(text) == set(names.split())
    assert parse_range(text).sum() == combos


@pytest.mark.parametrize(
    "text", ["random", "ANY", "100%", "22+,Ax,Kx,Qx,Jx,Tx,9x,8x,7x,6x,5x,4x,3x"]
)
def test_a_full_range(text):
    assert (parse_range(text) == 1).all()


def test_any_weights_can_be_written_out_and_read_back():
    weights = np.random.default_rng(0).random(HANDS)
    text = ",".join(f"{format_hand(hand)}:{weights[hand]}" for hand in range(HANDS))
    np.testing.assert_array_equal(parse_range(text), weights)


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ("AZs", "is not a hand"),
        ("AKx", "is not a hand"),
        ("A", "is not a hand"),
        ("AK++", "is not a hand"),
        ("22-", "is not a hand"),
        (":0.5", "is not a hand"),
        ("QQs", "is a pair"),
        ("AsAs", "duplicate card"),
        ("A5s-K2s", "ends that do not match"),
        ("A5s-A2o", "ends that do not match"),
        ("AA-A2", "ends that do not match"),
        ("A5s:50", "bad weight"),
        ("A5s:-1", "bad weight"),
        ("A5s:nan", "bad weight"),
        ("A5s:", "bad weight"),
        ("A5s:0,75", "decimal comma"),
        ("15%", "share of all hands"),
    ],
)
def test_a_bad_item_is_named_with_its_place(item, cause):
    with pytest.raises(InputError) as refusal:
        parse_range(f"QQ+,AKs,{item},JJ", "the ip range")
    assert str(refusal.value).startswith(f"item 3 of the ip range, '{item}',")
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "no hand"), ("AA:0", "no hand"), ("AA," * 40_000, "longer than")],
    ids=["empty", "weightless", "long"],
)
def test_a_useless_range_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_range(text)

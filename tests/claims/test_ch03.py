import re
from itertools import product

import numpy as np
import pandas as pd
from helpers.claims import *

import dtexplain as dx
from dtexplain import theory
from dtexplain.course._game import _Board
from dtexplain.explain import rules

FEWER = {"for seed in range(1, 11):": "for seed in range(1, 3):"}
EDITS = [
    {'["loans", "breast cancer", "digits"]': '["wine", "iris"]'},
    {
        '("centipede", 1, 30, None)': '("centipede", 4, 30, None)',
        "GAMMA = 0.5": "GAMMA = 0.7",
        "(1, 0.6, 0.4, 0.2)": "(0.97, 0.5)",
        "factors = [1, 0.9, 0.8]": "factors = [0.5]",
        "[0.002, 0.005, 0.01]": "[0.5]",
    },
]


def random_tables():
    rng = np.random.default_rng(1)
    for _ in range(40):
        values = rng.choice(4, size=(10, 2), p=[0.1, 0.6, 0.2, 0.1])
        yield pd.DataFrame(values, index=rng.integers(3, size=10), columns=["a", "b"])


def test_the_creatures(ch, says):
    creatures = ch.creatures
    says("seventeen creatures", len(creatures) == 17)
    says(
        ["eight kinds ... its own number", "Six of the kinds"],
        creatures.index.nunique() == creatures.legs.nunique() == 8,
        creatures.drop(columns="legs").shape[1] == 6,
    )
    centipede = ch.greedy.explain(creatures).iloc[-1]
    says(
        "last of those seven ... by itself",
        centipede["size"] == 7,
        centipede.rule.split(" and ")[-1].startswith("legs >"),
    )
    says("chain of seven dark", ch.greedy.metrics().n_leaves == 8)
    rest = creatures[creatures.feathers == 0]
    says("fourteen creatures of seven kinds", (len(rest), rest.index.nunique()) == (14, 7))


def test_the_pairs(ch, says):
    S = ch.creatures
    n, squares, pairs = len(S), np.sum(np.square(ch.how_many)), ch.pairs(S)
    says([f"S|^2 = {n**2}$ and", f"add up to {squares}"])
    says(
        rf"$({n**2} - {squares})/2 = {pairs}$ pairs, and the wpm is ${pairs} \cdot {n} = "
        f"{ch.wpm(S)}$",
        np.sum(ch.kind[:, None] != ch.kind) == 2 * pairs,
    )
    says(f"{ch.pairs(S[S.feathers == 0])} dark lines remain", ch.pairs(S[S.feathers == 1]) == 0)
    says(f"have {ch.pairs(S[S.legs <= 5])} and {ch.pairs(S[S.legs > 5])} dark lines")
    says(f"leaves {ch.pairs(S[S.feathers == 0])} pairs in one")
    says(f"no more than {ch.pairs(S[S.legs > 5])} in either")
    splits = ch.candidates(S)
    cheapest = splits[np.isclose(splits.cost, splits.cost.min())]
    says(
        "marks of the three commonest kinds",
        cheapest.attribute == ["feathers", "fur", "pincers"],
        cheapest.wpm_left > ch.wpm(S) / 2,
    )
    says("that is $2 P(S) / |S|$", np.isclose(ch.cost(S), n * (1 - squares / n**2)))


def test_balance(ch, says):
    S, balanced = ch.creatures, ch.balanced(ch.creatures)
    rest = S[S.feathers == 0]
    says(f"${ch.wpm(S)} / 2 = {ch.limit:g}$")
    says(rf"${ch.pairs(rest)} \cdot {len(rest)} = {ch.wpm(rest)}$, so it is not balanced")
    says("neither ... any other mark", ch.on_marks.wpm_left > ch.limit)
    says("Two crosses above the line", set(ch.on_marks.wpm_left) == {1148, 1410})
    says(
        "Four of the seven ... below", len(ch.on_legs) == 7, balanced.index == ch.on_legs.index[1:5]
    )
    says(
        "One rises ... other falls",
        np.diff(ch.on_legs.wpm_left) > 0,
        np.diff(ch.on_legs.wpm_right) < 0,
    )
    says("four creatures against thirteen", sum(S.legs <= balanced.threshold.min()) == 4)
    says("a fifth ... halve", ch.sizes[0] == 79, len(ch.zebra) == 100)
    bound = np.log2(ch.wpm(ch.zebra))
    says("close, but the bound holds", bound - 3 < len(ch.sizes) <= bound)
    lone = pd.DataFrame({"x": [0] + [1] * 99}, index=[0] + [1] * 99)
    says("[x] Yes ... no pairs", len(ch.balanced(lone)) == 1)


def test_the_balanced_tree(ch, says):
    says(
        "from seven conditions to two",
        (ch.greedy.metrics().expl_wc, dx.measure(ch.even).expl_wc) == (7, 2),
    )
    asked = ch.creatures.columns[ch.even.attribute[~ch.even.is_leaf]]
    says(
        ["splits on legs, and", "all but one ... repeats"],
        asked[0] == "legs",
        asked[asked != "legs"].tolist() == ["pincers"],
    )


def test_the_discount(ch, says):
    says("Ten ... more than five legs", sum(ch.creatures.legs > 5) == 10)
    least = ch.many_legs.groupby("attribute").cost.min()
    says(rf"Pincers cost $36/7 \approx {least.pincers:.2f}$", np.isclose(least.pincers, 36 / 7))
    says(rf"legs costs $17/3 \approx {least.legs:.2f}$", np.isclose(least.legs, 17 / 3))
    many = ch.creatures[ch.creatures.legs > 5]
    winners = [ch.choose(many, ["legs"], f)[0] for f in (0.907, 0.908)]
    says(f"at about $f = {least.pincers / least.legs:.3f}$", winners == ["legs", "pincers"])
    says("every rule ... single condition", dx.measure(ch.short).expl_wc == 1)
    centipede = rules(ch.short, ch.creatures.columns).rule.iloc[-1]
    says('"it has more than 22 legs"', centipede == "legs > 22")
    unbalanced = dx.SERDTClassifier(gamma=0.999, factor_expl=0.9).fit(ch.creatures, ch.kind)
    says("It took both steps", unbalanced.metrics().expl_wc > 1)


def test_the_orders(ch, says):
    S, splits = ch.orders, ch.candidates(ch.orders)
    says(["eight orders", "six of the orders share"], len(S) == 8, sum(S.crates == 2) == 6)
    says("each ... a single order", S.drop(columns="crates").sum() == 1)
    (larger,) = set(np.maximum(splits.wpm_left, splits.wpm_right))
    says([f"Half of {ch.wpm(S)} is {ch.wpm(S) // 2}", f"side with {larger}"], ch.balanced(S).empty)
    hardest = ch.hardest_groups(S)
    says(rf"crates have wpm ${ch.pairs(S[S.crates == 2])} \cdot 6 = {hardest.crates}$")
    (other,) = set(hardest.drop("crates"))
    says([f"seven, with wpm {other}", f"$a^*$ is `{hardest.idxmin()}`"])
    one, two = ch.wpm(S[S.crates <= 1]), ch.wpm(S[S.crates <= 2])
    says([f"one crate have wpm {one}", f"at most two have {two}"])
    says("so $t^*$ is 2", ch.three_way(S) == ("crates", [1.5, 2.5]))
    tree = ch.delivery
    says(
        ["top two ... one three-way split", "second is hollow"],
        tree.threshold[[0, 2]] == [1.5, 2.5],
        tree.is_repeat[2],
    )
    says("{}, {} and {} in turn".format(*S.columns[tree.attribute[tree.attribute > 0]]))


def test_the_outer_parts_are_small(ch, says):
    for S in random_tables():
        a, thresholds = ch.three_way(S)
        parts = [part for _, part in S.groupby(np.searchsorted(thresholds, S[a]))]
        large = [part for part in parts if ch.wpm(part) > ch.wpm(S) / 2]
        says(
            r"each have wpm at most $\gamma",
            all(part[a].nunique() == 1 for part in large),
            len(parts) < 3 or max(ch.wpm(parts[0]), ch.wpm(parts[2])) <= ch.wpm(S) / 2,
        )


def test_the_library_agrees(ch, says):
    says("compare both with ours", ch.same)
    says("many ties call for three-way", sum(ch.balanced(S).empty for S in ch.tables[2:]) > 0)


def test_the_game(ch, says):
    board = _Board(ch.river, ch.vehicle)
    accuracy, _, size, average_depth, depth = board.scores(board.tree(ch.game))
    cart, ser_dt = board.rivals["CART"], board.rivals["SER-DT"]
    says("Twelve more orders", len(ch.river) == 12)
    says(f"CART's ... {cart[1]:.2f} ... SER-DT's {ser_dt[1]:.2f}")
    says(["single condition everywhere", f"depth of at most {depth}"], accuracy == size == 1)
    says("a little more depth", 0 < average_depth - ser_dt[3] < 0.25)


def test_the_tumour_slider(ch, says):
    says("{} breast tumours ... {} measurements".format(*ch.tumours.shape))
    sizes = [model.metrics().expl_avg for model in ch.by_factor.values()]
    says("factor falls, dark ... hollow", np.diff(sizes) < 0)


def test_the_loans_and_the_tumours(ch, says):
    means = ch.means(ch.limited)
    cart, ours = means.loc[("loans", "CART")], means.loc["loans", "f = 0.9"]
    says(
        [
            f"CART's {cart.expl_avg:.1f} conditions to {ours.expl_avg:.1f}",
            "costs less than a point",
        ],
        0 < cart["test %"] - ours["test %"] < 1,
    )
    changes = [cart - ours]
    cart, ours = means.loc["breast cancer", "CART"], means.loc["breast cancer", "f = 0.8"]
    says(
        f"$f = 0.8$ ... {cart.expl_avg:.1f} to {ours.expl_avg:.1f}, with no loss",
        ours["test %"] >= cart["test %"],
    )
    changes.append(cart - ours)
    for change in changes:
        says("depth changes far less", abs(change.depth_avg) < change.expl_avg / 4)


def test_the_digits(ch, says):
    says("{:,} handwritten digits of {} pixels".format(*ch.real["digits"][0].shape))
    accuracy = ch.means(ch.limited).loc["digits"]["test %"]
    says("about three points more accurate", round(accuracy["f = 1"] - accuracy["CART"]) == 3)
    says("falls by more than 25 points", accuracy["f = 0.9"] - accuracy["f = 0.8"] > 25)
    loans, _, digits = map(int, re.findall(r"(\d+)%", ch.cell("best first split").printed))
    says(f"removes only {digits}%")
    says("loans have small gains too", loans < 10)
    says(f"default, $f = {dx.SERDTClassifier().factor_expl}$")


def test_pruned_cart(ch, says):
    says("mean difference is less than a point", abs(ch.gaps["mean"]) < 1)
    says("its sign changes", ch.gaps["min"] < 0, ch.gaps["max"] > 0)
    for name, rival in ch.gaps.index:
        ours, theirs = ch.limited[name, "f = 0.9"].mean(), ch.pruned[name, rival].mean()
        says("within about half a condition", abs(ours.expl_avg - theirs.expl_avg) < 0.55)
        says("far fewer leaves", theirs.leaves < 0.6 * ours.leaves)
    means = ch.means(ch.limited | ch.pruned)
    for name in ch.real:
        points = means.loc[name].sort_values("expl_avg")
        ours, theirs = points.filter(like="f = ", axis=0), points.filter(like="pruned", axis=0)
        line = np.interp(ours.expl_avg, theirs.expl_avg, theirs["test %"])
        says("never ... a point above", ours["test %"] < line + 1)
        says("shorter rules than CART of", ours.expl_avg < points.expl_avg["CART"])
    tumours = means.loc["breast cancer"]
    says(
        "higher and further left",
        tumours["test %"].idxmax() == tumours.expl_avg.idxmin() == "pruned at 0.01",
    )


def test_the_applicant(ch, says):
    conditions = ch.answer.rule.split(" and ")
    intervals = [condition for condition in conditions if " < " in condition]
    says("three conditions ... two ... intervals", len(conditions) == 3, len(intervals) == 2)
    says("approves the applicant", ch.answer.prediction == "good", ch.verdict[44] == "bad")


def test_pruning_both(ch, says):
    digits, tumours, loans = (ch.both.loc[name] for name in ["digits", "breast cancer", "loans"])
    lower = digits.iloc[:2]
    says(["saves about one condition", "about one condition shorter"], abs(lower.saved - 1) < 0.2)
    says(
        ["accuracies are tied", "same accuracy on the digits"],
        abs(lower.lead) < 0.5,
        lower["min"] < 0,
        lower["max"] > 0,
    )
    says("gives up a point", round(digits.lead.iloc[-1]) == -1)
    says("tumours it saves little", tumours.saved.iloc[1:].between(0, 0.3))
    says("shorter but about two points less", loans.saved > 0, loans.lead.round() == -2)
    for price in loans.index[1:]:
        says(
            "often pruned to a single leaf",
            np.mean(ch.also_pruned["loans", price].leaves == 1) >= 0.5,
        )
    best = loans.loc[loans["test %"].idxmax()]
    cart = ch.means(ch.pruned).loc["loans"].sort_values("expl_avg")
    line = np.interp(best.expl_avg, cart.expl_avg, cart["test %"])
    says(f"{best['test %']:.1f}% at {best.expl_avg:.1f} conditions")
    says(["no better than CART pruned", "gains nothing on the loans"], best["test %"] < line + 0.1)


def test_balance_or_discount(ch, says):
    balance, both = ch.savings["f = 1"], ch.savings["f = 0.9"]
    says(f"Balance alone saves {balance.mean():.1f}")
    says("not on every division", balance.min() < 0)
    says(f"adds another {both.mean() - balance.mean():.1f}")
    says("shorter than CART's on all ten", both > 0)


def test_ten_rows_by_hand(ch, says):
    ten = ch.ten
    says(f"${ch.pairs(ten)}$ pairs and wpm ${ch.wpm(ten)}$ ... limit is ${ch.wpm(ten) // 2}$")
    says(rf"$4 \cdot 5 \cdot 9 = {ch.wpm(ten[1:])}$")
    says(rf"$3 \cdot 5 \cdot 8 = {ch.wpm(ten[2:])}$")
    says(
        ["all but the two outermost", "picks the middle"],
        ch.balanced(ten).threshold == np.arange(1.5, 8),
        ch.choose(ten, [], 1) == ("x", [4.5]),
    )


def test_the_middle_value(ch, says):
    middle = ch.after("wpm_up_to").middle_value(list(range(1, 101)), [0, 1] * 50)
    says(f"with alternating classes, $t^*$ is {middle}.")
    says("about an eighth", 8 * ch.wpm(ch.zebra[:50]) == ch.wpm(ch.zebra))


def test_distinct_values_give_a_balanced_split(says):
    rng = np.random.default_rng(0)
    for y in product(range(3), repeat=5):
        line = theory.Instance(np.arange(5)[:, None], y, weights=2.0 ** rng.integers(8, size=5))
        larger = [max(line.wpm(s.left), line.wpm(s.right)) for s in line.splits()]
        says("Prove ... has a balanced split", min(larger) <= line.wpm() / 2)


def test_cart_can_win(ch, says):
    seven, tree = ch.seven, ch.cart_tree
    cart, ours = dx.measure(tree), dx.measure(theory.ser_dt(seven))
    says("better on both averages", cart.expl_avg < ours.expl_avg, cart.depth_avg < ours.depth_avg)
    says(
        rf"$x_{tree.attribute[0]} \le {tree.threshold[0]}$, which sets one row aside",
        sum(~ch.larger) == 1,
    )
    says("four rows ... size 1", sum(tree.explanation_size[tree.apply(seven.X)] == 1) == 4)
    says(
        rf"${seven.pairs(ch.larger)} \cdot 6 = {seven.wpm(ch.larger):g}$, out of "
        rf"${seven.pairs()} \cdot 7 = {seven.wpm():g}$"
    )
    says("as well as CART", dx.measure(theory.ser_dt(seven, gamma=0.6)) == cart)

import re

import numpy as np
import pandas as pd
import pytest
from helpers.claims import *
from sklearn.model_selection import train_test_split

import dtexplain as dx
from dtexplain.course._game import _Board

FEWER = {"for seed in range(1, 11):": "for seed in range(1, 3):"}
EDITS = [
    {
        "np.isin(hour, [8, 9])": "np.isin(hour, [5, 9, 10])",
        "depth = 3\n": "depth = 2\n",
        'X, y = dx.datasets.load("loans")': 'X, y = dx.datasets.load("wine")',
        "[1, 2, 3, 4, 5, 6, 8, 16]": "[2, 20]",
    }
]


def test_the_nine_buses(ch, says):
    says("one each hour from 4:00 to 12:00", ch.hour.tolist() == list(range(4, 13)))
    says("The 8:00 and the 9:00 are late", ch.hour[ch.late == 1] == [8, 9])
    says("make two mistakes", np.isclose(ch.cost(ch.late, ch.error_rate), 2))
    sides = [ch.late[side] for t in ch.splits.index for side in (ch.hour <= t, ch.hour > t)]
    says("on time outnumber the late", [side.mean() < 0.5 for side in sides])
    says("The mistakes are flat at 2", np.isclose(ch.splits.mistakes, 2))
    tree = dx.CARTClassifier().fit(ch.hour[:, None], ch.late).tree_
    says("two splits, at 7:30 and 9:30", tree.threshold[~tree.is_leaf] == [7.5, 9.5])
    says("$p = ({0}/{2}, {1}/{2})$".format(*np.bincount(ch.late), len(ch.late)))


def test_the_gini_costs(ch, says):
    costs = ch.splits["Gini cost"]
    says("three ... on time and two late", np.bincount(ch.late[ch.hour > 7.5]) == [3, 2])
    says(f"(1 - 0.6^2 - 0.4^2) = {costs[7.5]:.1f}$", np.isclose(costs[7.5], 2.4))
    says(rf"(2/9)^2) \approx {ch.cost(ch.late):.2f}$")
    says(f"gain is about {ch.cost(ch.late) - costs[7.5]:.2f}")
    dips = costs.index[(costs < costs.shift(1)) & (costs < costs.shift(-1))]
    says("dips at {}, and again at {}".format(*dips), len(dips) == 2)
    scanned = [total for total, _ in ch.scan(ch.hour, ch.late)]
    says("Gini costs of our table", np.isclose(scanned, costs))


def test_concavity(ch, says):
    says("proportions 0 (four buses) and $2/5$ (five)", np.isclose(ch.ends, [0, 2 / 5]))
    says("on the chord, at $2/9$", np.isclose(ch.whole, 2 / 9))
    sides = np.array([[4, 0], [3, 2]])
    says("Gini bulges above the chord", ch.gain(*sides, ch.gini) > 0)
    says("so it sees no gain", np.isclose(ch.gain(*sides, ch.error_rate), 0))
    gini, square = map(int, re.findall(r"(\d+) of", ch.cell("negative gain").printed))
    says("square, some splits raise", gini == 0, square > 0)
    gain = ch.gain(np.array([2, 1]), np.array([6, 3]), ch.gini)
    says(["(2, 1) and (6, 3)", "[x] Zero"], np.isclose(gain, 0))


def test_the_scan_of_the_flippers(ch, says):
    right = ch.flipper > ch.threshold
    says(
        "least where the Gentoos part",
        ch.threshold == 206.5,
        ch.threshold in ch.stops,
        np.mean(right == (ch.species == "Gentoo")) > 0.95,
    )


def test_our_cart(ch, says):
    root = ch.after("def best_split")
    says("The flipper beats the bill", ch.birds.columns[root.a] == "flipper")
    says([f"depth {ch.ours.depth.max()}. The root", f"flipper length at {root.t}"])
    says("both ... children ... bill length", ch.ours.attribute[1:3] == 0)
    says('"7 of 11 rows" means', [7, 4, 0] in ch.ours.weights[ch.ours.leaves].tolist())
    says(
        "and grows the same tree",
        ch.model.tree_.attribute == ch.ours.attribute,
        ch.model.apply(ch.birds) == ch.ours.apply(ch.birds),
    )
    names = ("gini", "scan", "best_split", "grow")
    code = [re.search(rf"def {n}\(.*\n(    .*\n)+", ch.cell(f"def {n}(").source)[0] for n in names]
    statements = [line for line in "".join(code).splitlines() if '"""' not in line]
    says("about thirty lines", 25 <= len(statements) <= 35, places=2)


def test_merging(ch, says):
    says(
        "predictions are the same ... smaller",
        ch.merged.predict(ch.birds) == ch.model.predict(ch.birds),
        ch.merged.metrics().n_leaves < ch.model.metrics().n_leaves,
    )


def test_xor(ch, says):
    costs = [total for x in ch.corners.T for total, _ in ch.scan(x, ch.colour)]
    says("so its gain is zero", costs == [ch.cost(ch.colour)] * 2)
    says(
        "next level ... every leaf pure",
        ch.xor.score(ch.corners, ch.colour) == 1,
        ch.xor.metrics().depth_wc == 2,
    )


def test_the_game(ch, says):
    board = _Board(ch.bed, ch.flowers)
    tree = board.tree(ch.game)
    accuracy, *_, depth = board.scores(tree)
    says("six roses and six tulips", tree.weights[0] == 6)
    says(f"CART needs depth {board.rivals['CART'][-1]}")
    says(f"do it in depth {depth}", accuracy == 1)
    says("begins a tree of least depth", depth == board.rivals["Optimum"][-1])
    says("three of each kind", tree.weights[1:3] == 3)


def test_categories_and_blanks(ch, says):
    is_text = [not pd.api.types.is_numeric_dtype(kind) for kind in ch.loans.dtypes]
    says("Four of their attributes", sum(is_text) == 4)
    left, right = map(float, re.findall(r"cost (\S+)", ch.cell("blanks go").printed))
    says("blanks left is cheaper", left < right)
    income = ch.X_train.Income
    says(
        "no income are refused often",
        ch.bad[income.isna()].mean() > 1.5 * ch.bad.mean(),
        ch.bad[income <= 88.5].mean() > 1.5 * ch.bad.mean(),
    )
    says(f"All {ch.shared} leaves hold", ch.shared == len(ch.our_leaves) == len(ch.their_leaves))
    merged = dx.CARTClassifier(max_depth=6).fit(ch.X_train, ch.y_train)
    says(f"reduces them to the {merged.metrics().n_leaves}")


def test_overfitting(ch, says):
    training, test, size, _ = (ch.by_depth[column] for column in ch.by_depth)
    peak, deepest = test.idxmax(), max(ch.depths)
    says("Training accuracy rises with every", np.diff(training) > 0)
    says("Test accuracy peaks early ... falls", peak < deepest / 2, np.diff(test.loc[peak:]) < 0)
    says(f"{test[peak]:.0f}% at depth {peak} ... sinks to {test[deepest]:.0f}%")
    says(f"depth {deepest} ... gets {training[deepest]:.0f}%")
    says(f"it gets {test[deepest]:.0f}%, against {test[peak]:.0f}% at depth {peak}")
    says(f"choose depth {peak} ... {test[peak]:.0f}%")
    says(f"from {size[peak]:.1f} conditions to {size[deepest]:.1f}")
    parts = [train_test_split(ch.X, ch.y, train_size=0.7, random_state=s) for s in range(1, 11)]
    always_good = 100 * np.mean([y_test == "good" for *_, y_test in parts])
    says('no better than always ... "good"', test[deepest] <= always_good)
    stumps = [dx.CARTClassifier(max_depth=1).fit(X, y) for X, _, y, _ in parts]
    bare = [set(s.predict(ch.X)) == {"good"} and s.metrics().n_leaves == 1 for s in stumps]
    says(
        ["first line is below 1", 'Both leaves often say "good"'], size[1] < 1, np.mean(bare) > 0.5
    )


def test_the_remedies(ch, says):
    test = ch.by_remedy["test %"]
    says("about four points more accurate", np.round(test - ch.by_depth["test %"][16]) == 4)
    says("within half a point", np.ptp(test) < 0.5)
    others = ch.by_remedy.drop("depth at most 5")
    says("on some test sets and loses", others["least lead"] < 0, others["greatest lead"] > 0)
    size = ch.by_remedy.expl_avg
    says(f"explanations of {size['leaves of 100 rows']:.1f} conditions")
    says(f"depth limit gives {size['depth at most 5']:.1f}")
    stopped = dx.CARTClassifier(min_impurity_decrease=0.002).fit(ch.corners, ch.colour)
    says("stop at the root of XOR", stopped.metrics().n_leaves == 1)


def test_the_gain_ratio(ch, says):
    gain, ratio = ch.scores["information gain"], ch.scores["gain ratio"]
    says("information gain is three times", round(gain.postcode / gain.drop("postcode").max()) == 3)
    says(f"gain ratio chooses `{ratio.idxmax()}`")
    says("postcode above `Marital`", ratio.postcode > ratio.Marital)


def test_the_criteria(ch, says):
    says("differences have both signs", ch.difference.min() < 0 < ch.difference.max())
    says("mean is under half a point", abs(ch.difference.mean()) < 0.5)


def test_the_surrogate(ch, says):
    says(f"agrees for {ch.agreement[ch.surrogate]:.0%}")
    says(f"against {np.mean(ch.goes_left):.0%} for the larger")
    wrong = (ch.birds.bill <= ch.surrogate) != ch.goes_left
    says("mostly Chinstraps", np.mean(ch.species[wrong] == "Chinstrap") > 0.5)


def test_the_solutions(ch, says):
    says("Both leave two mistakes", np.isclose(ch.mistakes, 2))
    says(r"makes 3. The second costs $0 + 6 \, (1", np.isclose(ch.gini_costs, [3, 8 / 3]))
    best, bits = ch.information_gain.idxmax(), ch.information_gain.max()
    says(f"first at {best} ... {bits:.2f} bits")
    squares = ch.after("totals = []").running_squares([0, 1, 0])
    says(f"For `[0, 1, 0]` it gives `{squares}`")


def test_the_gain_in_closed_form(ch, says):
    for left, right in ch.examples:
        u, z = left.sum(), right.sum()
        closed = u * z / (u + z) * np.sum((left / u - right / z) ** 2)
        says(
            r"\frac{w(S_L) \, w(S_R)}{w(S)} \sum_i (p_{L,i} - p_{R,i})^2",
            ch.gain(left, right, ch.gini) == pytest.approx(closed, abs=1e-9),
        )


def test_the_decoy(ch, says):
    X, y = ch.after("decoy = ").fooling_table()
    fooled = dx.CARTClassifier(max_depth=2).fit(X, y)
    says("gains a little", fooled.tree_.attribute[0] == 2)
    says("one level ... needs two", fooled.score(X, y) < 1, ch.xor.predict(X[:, :2]) == y)

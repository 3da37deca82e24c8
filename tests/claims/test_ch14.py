import numpy as np
from helpers.claims import *

import dtexplain as dx
from dtexplain.experiments import stored

FEWER = {"len(loans)), 12)": "len(loans))[:1200], 3)"}
EDITS = [
    {
        "n_tuning=256": "n_tuning=5, random_state=3",
        "[0, 0.01, 0.02, 0.03, 0.06, 0.1, 0.2]": "[0.005, 0.05]",
        "sizes = [1, 2, 4, 8, 16]": "sizes = [3]",
        'load("loans")': 'load("breast cancer")',
    }
]


def test_what_a_leaf_saves(ch, says):
    chance, saved = ch.next_faulty, ch.savings
    says("more likely sound than faulty", chance[6] < 0.5)
    says("seven of nine ... right", chance[7] > 0.5, np.diff(chance) > 0)
    says("very probably an ordinary one", ch.is_bad[6] < 0.1)
    says("five and six faults save errors", saved.training.loc[5:6] > 0, saved.new.loc[5:6] < 0)
    says("keeps the three useful ones", (saved.new > 0) == (saved.training >= 5))
    task = ch.factories[0]
    in_house = task.X_train.sum(axis=1) == 0
    says(
        f"the {sum(~in_house)} bought bolts, and {sum(in_house)} more", task.y_train[in_house] == 0
    )


def test_exact_tuning(ch, says):
    path = ch.paths[1]
    says("starts with three leaves", path.leaves.tolist() == [3, 2, 1])
    says(["penalty reaches 1", "next leaf goes at 5"], path.index.tolist() == [0, 1, 5])
    says(["validation errors then fall", "errors rise"], np.sign(np.diff(path.errors)) == [-1, 1])
    says(f"the column for {ch.three.loc['total'].idxmin():g}")
    starts = {start for path in ch.paths[:3] for start in path.index}
    says("piece from 1 to 5", {1, 5} <= starts, 3 not in starts)
    says(f"With {len(ch.factories)} factories ... right interval", 3 < ch.ours < 5)
    says("runs the same algorithm", np.isclose(216 * ch.kappa, ch.ours))
    says("lowest in the shaded interval", 3 < ch.expected.idxmin() < 5)
    says("nearly two errors", -2 < ch.expected.min() < -1.5, ch.expected.max() > 5)
    early = ch.losses[:64].sum()
    says("4 and 6 the same total", early[4] == early[6])
    mean = ch.losses.mean() - ch.losses.mean().iloc[0]
    first = ch.losses.iloc[0] - ch.losses.iloc[0, 0]
    says(
        "settles on the black one",
        abs(mean - ch.expected).max() < abs(first - ch.expected).max() / 4,
    )
    says("adds less than 9", 2 * np.log2(len(ch.candidates.groupby(["alpha", "factor_expl"]))) < 9)


def test_the_rival(ch, says):
    means, one, sixteen = ch.means, ch.gaps.loc[1], ch.gaps.loc[16]
    counts = [len(table) for table in ch.rivals.values()]
    says(["100 new factories", "Each of the 29"], counts == [100, 100, 100, 29])
    gain = means["no pruning"] - means["cross-validation"]
    says("takes six points off", round(gain["noisy digits"]) == 6)
    says("nine in the second", round(gain["landmine"]) == 9)
    noisy, mines = sixteen.loc["noisy digits"], sixteen.loc["landmine"]
    says(f"wins by {-noisy['mean']:.1f} points", noisy.high < 0)
    is_tie = (sixteen.low < 0) & (sixteen.high > 0)
    says("clean digits the two tie", is_tie["clean digits"])
    says("full tree is as accurate", means.loc["clean digits"].idxmin() == "no pruning")
    says("carried penalty only ties", is_tie["factories"])
    says("Less than a point ... stake", -100 * ch.expected.min() / 216 < 1)
    field = means.loc["landmine"]
    says("ahead at every $N$", field[ch.sizes] > field["cross-validation"])
    says("interval just reaches zero", round(mines["mean"]) == 1, -0.3 < mines.low < 0)
    says("behind cross-validation in all four", one["mean"] > 0)
    says("clearly so in two", sum(one.low > 0) == 2)


def test_the_rival_against_all_the_tasks(ch, says):
    gaps = ch.with_all
    studies = ["pruning-factories", "pruning-digits"]
    factories, digits = (len(ch.pruning_results(studies[0])[1]), stored(studies[1]).task.nunique())
    says(f"{factories // 2} factories, {digits} digit tasks of each")
    says(f"the {len(ch.rivals['landmine']) - 1} other fields")
    says("still falling at sixteen", ch.means[16] < ch.means[8])
    wins = gaps.index[gaps.high < 0].tolist()
    says("two wins and two ties", wins == ["factories", "noisy digits"], gaps.low < 0)
    says("little better in two domains", len(wins) == 2, gaps["mean"] > -1.5)
    gain = -gaps["mean"]
    says([f"gains {gain['noisy digits']:.1f} points", f"{gain['factories']:.1f} on the factories"])
    says("all but caught up", -0.3 < gain["landmine"] < 0)


def test_the_loans(ch, says):
    over, pooled = ch.lending.loc["carried over"], ch.lending.loc["pooled rows"]
    says("a point ahead of cross-validation", round(over["mean"]) == -1, over.low < 0 < over.high)
    says("by nearly five points", -5 < pooled["mean"] < -4.5, pooled.high < 0)
    says("two thousand rows", round(len(ch.all_y), -3) == 2000)


def test_the_frontier(ch, says):
    full, table = ch.frontier["no pruning"], ch.frontier.T
    free, seven, five, one = (table.loc[f"η = {eta}"] for eta in (0, 0.03, 0.06, 0.2))
    says(f"into {len(ch.beans)} tasks")
    says("describes seven kinds of bean", dx.datasets.catalogue().classes["dry bean"] == 7)
    says(f"The full trees have {full.leaves:.0f} leaves")
    says("removes nearly half of them", 0.5 < free.leaves / full.leaves < 0.56)
    says("almost no cost in accuracy", abs(free.error - full.error) < 0.2)
    says("just under seven leaves", 6.5 < seven.leaves < 7)
    says("given up four points", round(seven.error - full.error) == 4)
    says(
        "Five leaves cost twelve points",
        round(five.leaves) == 5,
        round(five.error - full.error) == 12,
    )
    says("no split is worth its price", one.leaves == 1)


def test_joint_tuning(ch, says):
    settings = stored("pruning-beans")[["factor_expl", "alpha"]].nunique().tolist()
    says("five discounts and four criteria", settings == [5, 4])
    before, after = ch.ablation.loc["penalty"], ch.ablation.loc["penalty, discount"]
    says(f"from {before.expl_avg:.1f} attributes to {after.expl_avg:.1f}")
    says("a third of a point", 0.28 < after.error - before.error < 0.4)
    says("It has *more* leaves", after.leaves > before.leaves)
    discount, criterion = ch.added.iloc[0], ch.added.iloc[1]
    says("objective falls ... excludes zero", discount.high < 0)
    says("brings no gain", criterion.low < 0 < criterion.high)
    fixed, freed = (curve.T for curve in ch.curves.values())
    says(f"stuck at about {fixed.expl_avg.min():.1f} attributes")
    says(f"down to {np.interp(fixed.error.max(), freed.error, freed.expl_avg):.1f} with the same")


def test_the_solutions(ch, says):
    says("mean losses are {:.2f}, {:.2f}, {:.2f} and {:.2f}".format(*ch.mean_loss))
    says("objectives are {:.2f}, {:.2f}, {:.2f} and {:.2f}".format(*ch.priced))
    says(["seven faults or more", "eight faults or more"], ch.at_2 == 7, ch.at_7 == 8)
    says("saves just 7 errors in training", ch.savings.training[8] == 7 < ch.savings.new[8])
    objectives = np.array([0.5, 0.4, 0.1]) + np.outer(np.linspace(0, 1, 1001), [1, 2, 3])
    says("the losses 0.5, 0.4 and 0.1", objectives.argmin(axis=1) != 1)
    says("all $2^k$ patterns occur", len(ch.patterns.T.drop_duplicates()) == 8)
    says("more than all the faulty", np.mean(ch.supplier == 0) > 0.5)

import math

import numpy as np
from helpers.claims import *

from dtexplain import measure
from dtexplain.theory import (
    Instance,
    find_counterexample,
    lower_bound_wc,
    optimal_tree,
    optimum,
    random_instance,
)
from dtexplain.theory.learners import balanced_splits, three_way_split

FEWER = {"for seed in range(40):": "for seed in range(8):"}
EDITS = [
    {
        "five_days = lamp(5)": "five_days = lamp(7)",
        "np.eye(12), np.arange(12) % 2": "np.eye(8), np.arange(8) % 2",
        "random_instance(14,": "random_instance(9,",
        "[3, 16, 32, 48, 72]": "[3, 8, 16]",
    }
]


def test_the_lamp(ch, says):
    sizes = {name: measure(tree).expl_wc for name, tree in ch.grown.items()}
    says("CART falls for every decoy", sizes == {"CART": 5, "SER-DT": 2})
    says(f"is ${sizes['CART']}/{sizes['SER-DT']}$, and it grows")
    lamp = ch.five_days
    switch, decoy = (ch.progress(lamp, a, lamp.rows) for a in (0, 2))
    says(rf"100 \cdot 20 = {lamp.wpm():g}$")
    says([rf"25 \cdot 10 = {lamp.wpm() - switch:g}$", f"progress is {switch:g}"])
    says([rf"80 \cdot 18 = {lamp.wpm() - decoy:g}$", f"progress is only {decoy:g}"])
    says(rf"$2 \cdot 3 = {Instance([[0], [1], [2]], [0, 1, 1]).wpm():g}$")


def test_the_needles(ch, says):
    rho = ch.difficulty(ch.needles, ch.needles.rows)
    says([f"meets the axis at {rho:.1f}", f"0 after {rho:.1f} splits"])
    says([f"needles need {len(ch.path) - 1}", f"it needs {len(ch.path) - 1} splits"])
    first = ch.falls.iloc[:2]
    says("keep about three quarters", abs(first.kept - 0.75) < 0.03)
    sets = ch.after("sets = longest_path").sets
    says(
        "goes on in the middle part",
        [not balanced_splits(ch.needles, rows) for rows in sets[:2]],
        np.isclose(first.kept, 1 - 1 / first["ρ"]),
    )
    says("never drops below 2", ch.falls["2ρ × fall"] >= 2)
    says(
        "the steps speed up",
        ch.falls["ρ"].is_monotonic_decreasing,
        ch.falls.fall.is_monotonic_increasing,
    )


def test_the_lower_bounds(ch, says):
    def holds(instance):
        if instance.pairs() == 0:
            return True
        sets = ch.hardest_path(instance, optimal_tree(instance, "depth_avg", kind="multiway"))
        widths = -np.diff([instance.wpm(rows) for rows in sets])
        area = widths @ [instance.weight(rows) for rows in sets[:-1]]
        rho = [ch.difficulty(instance, rows) for rows in sets[:-1]]
        return bool(
            area >= instance.weight() * instance.wpm() / 2
            and rho[0] == lower_bound_wc(instance)
            and rho[0] / 2 <= optimum(instance, "expl_avg")
            and max(rho) <= optimum(instance, "expl_wc")
        )

    says(
        ["always cover the hatched triangle", "Difficulty bounds the worst case"],
        holds(ch.needles),
        find_counterexample(holds, tries=100, max_rows=8) is None,
    )


def test_every_permitted_step_lowers_the_potential(ch, says):
    def steps(instance):
        if balanced := balanced_splits(instance, instance.rows):
            return [[split.left, split.right] for split in balanced]
        splits = three_way_split(instance, instance.rows)
        return [[*(split.left for split in splits), splits[-1].right]]

    def holds(instance):
        if instance.pairs() == 0:
            return True
        rate = 2 * ch.difficulty(instance, instance.rows)
        before = ch.potential(instance, instance.rows)
        return all(
            len(parts) - 1 <= rate * (before - ch.potential(instance, part))
            for parts in steps(instance)
            for part in parts
        )

    says("Every step lowers the potential", find_counterexample(holds, tries=100) is None)
    rng = np.random.default_rng(0)
    for _ in range(8):
        # No split is balanced if each attribute puts two rows below the other 28, and two above.
        X = np.column_stack([rng.permutation([-1, -1, 1, 1] + [0] * 28) for _ in range(60)])
        instance = Instance(X, np.arange(32) % 3, weights=rng.uniform(1, 1.2, 32))
        [(low, _, high)] = steps(instance)
        outer = max(instance.wpm(low), instance.wpm(high))
        says(r"at most $\mathrm{wpm}(S)/4$", outer <= instance.wpm() / 4, holds(instance))
    says(f"makes {0.8 * 0.65:.0%} of the wpm")


def test_rounding(ch, says):
    n, raw, rounded = ch.depths.index, ch.depths["as given"], ch.depths["rounded"]
    says("chain of depth $n - 1$", raw == n - 1)
    says("false without the rounding", raw.max() > 10 * math.log(n.max()))
    says("stays below 20", rounded < 20, rounded <= 10 * np.log(n))


def test_the_lamps(ch, says):
    table = ch.on_lamps
    says("straight line and passes", table.index / 8 == table.CART)
    says("passes the most", table.CART.max() > table["2Φ"].max())
    says("SER-DT and EC² are both optimal", table[["SER-DT", "EC²"]] == 1)
    says(f"line to {table.CART.max():g} at {table.index.max()} rows")


def test_the_random_tables(ch, says):
    ratios, n = ch.random_ratios, ch.instance.n
    says("mean ratio is below 1.6", ratios.groupby("metric").mean() < 1.6)
    says("no single ratio is above 2.4", ratios <= 2.4)
    worst_case, average = 10 * math.log(n), 25 * math.log(n)
    says([rf"10 \ln {n} \approx {worst_case:.0f}$", rf"25 \ln {n} \approx {average:.0f}$"])
    for seed in range(10):
        instance = random_instance(n, 4, values=4, max_weight=9, random_state=seed)
        size = measure(ch.ser_dt_rounded(instance))
        says(r"\le 10 \ln n \cdot", size.depth_wc <= worst_case * optimum(instance, "expl_wc"))
        says(r"\le 25 \ln n \cdot", size.depth_avg <= average * optimum(instance, "expl_avg"))
    cart, ec2 = (ch.leads[f"lead over {r}"] / ch.leads[f"margin ({r})"] for r in ("CART", "EC²"))
    says("a little shallower than CART", cart[["depth_avg", "depth_wc"]] > 1)
    says("its lead is within the margin", cart[["expl_avg", "expl_wc"]].between(0, 1))
    says("wins on average explanation size", ec2.expl_avg > 1)
    says("loses on worst-case depth", ec2.depth_wc < -1)
    says("ties on average depth", abs(ec2.depth_avg) < 1)
    says("ahead by about the margin", -1.2 < ec2.expl_wc < -0.8)


def test_the_solutions(ch, says):
    answer = ch.answer
    says(rf"so $\mathrm{{wpm}}(O) = {answer['wpm']:g}$")
    says(rf"$\Delta(O) = {answer['delta']:g}$ and $\rho(O) = 8/7$", answer["difficulty"] == 8 / 7)
    says(f"at least {optimum(ch.switches, 'expl_wc')}, which is exact")
    says('would "prove" the instance hard', optimum(ch.easy, "expl_avg") == 1 < ch.false_bound)

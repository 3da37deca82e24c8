import numpy as np
from helpers.claims import *

import dtexplain as dx
from dtexplain.experiments.studies import rivals

FEWER = {"for _ in range(100)]": "for _ in range(20)]"}
EDITS = [
    {
        "default_rng(5)": "default_rng(6)",
        "n = 120": "n = 300",
        "random_state=1": "random_state=2",
        "[0, 0.0005, 0.001, 0.0015, 0.002, 0.003, 0.005, 0.01, 0.05]": "[0.001, 0.5]",
    }
]


def test_overfitting(ch, says):
    (X, y), grown = ch.training, ch.grown
    says([f"CART {len(y)} such points", f"grows {len(grown.leaves)} leaves"])
    (missed,) = X[grown.predict(X) != y]
    says("two points coincide", sorted(y[(missed == X).all(axis=1)]) == [0, 1])
    says(f"new points ... right {ch.accuracy(grown, ch.test):.0f}%")
    three = ch.chain.set_index("leaves").loc[3]
    says(f"new ones ... right {three.test:.0f}%", three.errors > 10)


def test_bias_and_variance(ch, says):
    corner, (a, b) = ch.in_corner(ch.points), ch.points.T
    says("below the corner", ch.shares["depth 1"][(a > 0.5) & (b < 0.25)] > 0.5)
    is_clear = (abs(a - 0.4) > 0.05) & (abs(b - 0.3) > 0.05)
    says("right on average everywhere", ((ch.shares["no limit"] > 0.5) == corner)[is_clear])
    bias, variance = ch.terms.loc["squared bias"], ch.terms.loc["variance"]
    says("bias falls a little", 0 < bias["depth 2"] - bias["no limit"] < 1.5)
    says("variance grows fivefold", round(variance["no limit"] / variance["depth 2"]) == 5)
    says("the bias is large", min(bias["depth 1"], variance["depth 1"]) > 8)
    p, q = np.where(corner, 0.88, 0.12), ch.shares["no limit"]
    errors = 100 * np.mean(p * (1 - q) + (1 - p) * q)
    perfect = ch.error_terms(corner.astype(float))
    says(f"why the noise is {perfect.noise:.1f}%", np.isclose(perfect.sum(), 12))
    says(f"the missing {perfect['squared bias']:.1f}%", perfect.variance == 0)
    says("unlimited trees get below", bias["no limit"] < perfect["squared bias"])
    says("Multiply out", np.isclose(errors, ch.terms["no limit"]["error rate"]))


def test_reduced_error_pruning(ch, says):
    rise = ch.accuracy(ch.pruned, ch.test) - ch.accuracy(ch.grown, ch.test)
    says(["Three leaves remain", "up by thirteen"], len(ch.pruned.leaves) == 3, round(rise) == 13)
    says("stops at nine leaves", len(ch.variant.leaves) == 9)
    for size in 5, 20, 100:
        rows = ch.sample(size)
        ours = ch.grown.collapsed(ch.reduced_error(ch.grown, *rows)[1])
        stored = rivals.reduced_error(ch.grown, *rows)
        says("we ran both", np.array_equal(ours.threshold, stored.threshold, equal_nan=True))


def subtrees(ch, node=0):
    """The training errors and the leaves of every pruning of a branch."""
    found = [(ch.errors_as_leaf(ch.grown, node), 1)]
    if not ch.grown.is_leaf[node]:
        left, right = (subtrees(ch, child) for child in ch.grown.children(node))
        found += [(e + f, a + b) for e, a in left for f, b in right]
    return found


def test_the_path(ch, says):
    chain, first = ch.chain, ch.chain.diff().iloc[1]
    says("five leaves ... save two", first.leaves == -5, first.errors == 2)
    says(f"a worth of {chain.index[1]}")
    says("more than one error", chain.leaves[1.0] == 3)
    says(f"nothing happens until {chain.index[-1]}", chain.index[-2] == 1)
    says("picks the three-leaf tree", chain.leaves[chain.validation.idxmax()] == 3)
    says("only six", len(chain) == 6)
    same = np.isclose(ch.n * ch.fast.alphas, chain.index)
    says("finds the same path", same, ch.fast.n_leaves == chain.leaves)
    errors, leaves = np.transpose(subtrees(ch))
    for penalty, wanted in chain.leaves.items():
        costs = errors + penalty * leaves
        says("finds the best subtrees", leaves[np.isclose(costs, costs.min())].min() == wanted)


def test_the_loans(ch, says):
    full, best, chosen = (model.metrics() for model in ch.models.values())
    scores = np.array([100 * model.score(ch.X_test, ch.y_test) for model in ch.models.values()])
    top = ch.search.nlargest(3, "accuracy")
    says("differences are no larger", np.ptp(top.accuracy) < top.error)
    says("over 500 leaves", full.n_leaves > 500)
    says("no better than approving everyone", scores[0] <= 100 * np.mean(ch.y_test == "good"))
    says(f"which scores {np.mean(ch.y_test == 'good'):.1%}")
    says("more than five points", scores[1:] > scores[0] + 5)
    says([f"tree of {chosen.n_leaves} leaves", f"penalty gives {best.n_leaves}"])
    says("saves a whole attribute", 1 <= best.expl_avg - chosen.expl_avg < 1.2)
    says("this test set can detect", abs(scores[1] - scores[2]) < 0.3)
    first = dx.CARTClassifier(max_depth=6).fit(ch.X_train, ch.y_train)
    sizes = ch.answer["size"], first.explain(ch.loans.loc[[44]])["size"].item()
    says("five conditions against ... six", sizes == (5, 6), ch.answer.prediction == "bad")


def test_the_benchmark(ch, says):
    mean = ch.cart.groupby("stage").mean()
    change = mean.drop("unpruned") - mean.loc["unpruned"]
    says("Both methods give shorter", change.accuracy > 0, change.expl_avg < 0)
    accuracy, size = ch.methods.loc["accuracy"], ch.methods.loc["expl_avg"]
    says(f"by about {accuracy['mean']:.1f} points", accuracy.low > 0)
    says("size contains zero", size.low < 0 < size.high)
    by_cost, by_error = ch.cart.loc["cost-complexity"], ch.cart.loc["reduced-error"]
    lead = by_cost - by_error
    credit, letter = "default credit card", "letter recognition"
    says("keeps hundreds of leaves", 200 < by_error.n_leaves[credit] < 1000)
    says("about eight do better", round(by_cost.n_leaves[credit]) == 8, lead.accuracy[credit] > 0)
    says("a cost of three points", round(lead.accuracy[letter]) == 3, lead.n_leaves[letter] > 0)
    says(
        "one dataset also explains", lead.n_leaves.mean() > 0, lead.n_leaves.drop(letter).mean() < 0
    )
    accuracy, size = (ch.gaps.xs(metric, level=1) for metric in ("accuracy", "expl_avg"))
    saved = -size["mean"]
    says(f"from {saved['unpruned']:.1f} attributes to {saved['cost-complexity']:.1f}")
    says("it does not vanish", size.high < 0)
    says(f"{-accuracy['mean']['cost-complexity']:.1f} points less accurate")
    says("only just excludes zero", -0.1 < accuracy.high["cost-complexity"] < 0)
    says("all three point the same way", accuracy["mean"] < 0)
    shallow = dx.experiments.stored("penalties").query("penalty == 0.0011")
    shallow = shallow.groupby("learner").expl_avg.mean()
    says(f"of {shallow['CART'] - shallow['SER-DT']:.1f} to {saved['cost-complexity']:.1f}")


def test_the_solutions(ch, says):
    left, right, root = 20 * ch.by_hand
    says(rf"the left child, at $\kappa = {left:.0f}/20$")
    says(f"goes next, at ${right:.0f}/20$")
    says(f"goes at ${root:.0f}/20$")
    training, _ = ch.stuck_example()
    X = np.repeat([0, 0, 1, 1, 2, 2], np.ravel(training))[:, None]
    nodes = dx.Node(0, 0.5, [dx.Node(), dx.Node(0, 1.5, [dx.Node(), dx.Node()])])
    tree = dx.Tree.from_nodes(nodes).fitted_to(X, np.repeat([0, 1] * 3, np.ravel(training)))
    rows = [[0], [1], [2]], [0, 0, 0]
    says(
        "the root is never considered",
        len(ch.prune_on_validation(tree, *rows).leaves) == 3,
        ch.reduced_error(tree, *map(np.array, rows)) == (0, [0]),
        ch.accuracy(tree.collapsed([0]), rows) == 100 > ch.accuracy(tree, rows),
    )
    errors = ch.chain.set_index("leaves").errors
    two = sum(ch.errors_as_leaf(ch.grown, child) for child in ch.grown.children(0))
    says(f"saves {errors[1] - two:.0f} errors ... it {two - errors[3]:.0f}")
    best = ch.chain.test.max()
    says("Five rows are too few", ch.few[5] < best - 3)
    says("within about a point", ch.few[30] > best - 1.2)
    says("almost always find it", ch.few[1000] > best - 0.1)
    says("suffers the more", ch.few[5].idxmin() == "reduced-error")

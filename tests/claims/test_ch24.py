import numpy as np
from helpers.claims import *
from scipy.optimize import minimize

FEWER = {"KFold(3,": "KFold(2,"}
EDITS = [
    {
        "loans, is_bad, train_size=0.7, random_state=1": "loans, is_bad, random_state=2",
        "card = fit_scorecard(F, y, lines=7)": "card = fit_scorecard(F, y, lines=1)",
        "fit_rule_list(F, y, length=3)": "fit_rule_list(F, y, length=40)",
        "for budget in 2, 3, 4:": "for budget in [1]:",
        "0.005, 0.002, 0.001, 0.0005": "0.001, 0.5",
        "shuffle=True, random_state=0": "shuffle=True, random_state=1",
    }
]
SPARSE = "sparse logistic"


def held_out(ch, beta, columns):
    return ch.accuracy(ch.log_odds(beta, columns) > 0, ch.y_test)


def test_logistic_regression(ch, says):
    says("a tenth off the odds", round(1 - np.exp(ch.line[1]), 1) == 0.1)
    missed = ch.y - ch.logistic(ch.log_odds(ch.line, ch.X[["Seniority"]]))
    years = ch.X.Seniority.to_numpy()
    ends = missed[years == 0].mean(), missed[years > 24].mean()
    says("the dots bend more", min(ends) > 0.05, missed[(years > 2) & (years < 10)].mean() < 0)

    def penalised(beta):
        z = ch.log_odds(beta, years[:, None])
        return np.sum(np.logaddexp(0, z) - ch.y * z) + beta[1] ** 2 / 2

    says("half the sum of the squared", np.allclose(minimize(penalised, [0, 0]).x, ch.line))
    library = ch.LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(ch.A.to_numpy(), ch.y)
    says("finds the same coefficients", np.allclose(library.coef_[0], ch.beta[1:], atol=1e-6))
    says(
        "temporary job ... counts most", ch.reasons.index[0] == "Job", ch.loans.Job[44] == "partime"
    )
    says("This table is exact", np.isclose(ch.total, ch.log_odds(ch.beta, ch.A_test.loc[[44]])))
    says(f"a full {np.count_nonzero(ch.reasons)}")


def test_forward_selection(ch, says):
    scores = ch.sparse.accuracy
    nobody = ch.accuracy(False, ch.y_test)
    says("Seniority alone is no better", ch.order[0] == "Seniority", scores[1] == nobody)
    says("each attribute adds a little", np.diff(scores) > 0)
    says("within about a point", round(held_out(ch, ch.beta, ch.A_test) - scores[7]) == 1)


def test_the_scorecard(ch, says):
    points = ch.points
    holds = ch.F.iloc[:, 2].to_numpy() == 1
    savings = sum(side.sum() * (ch.y[side].mean() - ch.y.mean()) ** 2 for side in (holds, ~holds))
    says("add the two savings", np.isclose(savings, ch.gains(holds.sum(), ch.y @ holds, ch.y)))
    says(f"Applicant 44 has {points @ ch.ticked} points", points @ ch.ticked >= ch.cutoff)
    says("only six attributes", len(points.index.unique(0)) == 6, len(points["Income"]) == 2)
    totals = ch.F_test[points.index] @ points
    rows = totals.to_frame("total").assign(bad=ch.y_test, q=ch.card_risk(ch.card, ch.F_test))
    groups = rows.groupby("total")
    errors = ((groups.bad.mean() - groups.q.mean()) / groups.bad.sem())[groups.size() >= 10]
    says("hopeful at a total of 4", errors[4] > 3, errors.drop(4).abs() < 2.5)
    says("gloomy at the high totals", errors[errors.index >= 10].mean() < -1)
    unrounded = ch.unrounded.coef_[0] * 2 / np.log(2)
    says(
        "round to our points", unrounded.round() == points, (totals >= ch.cutoff) == (rows.q > 0.5)
    )
    cost = ch.accuracy(ch.exact_refuses, ch.y_test) - ch.accuracy(ch.card_refuses, ch.y_test)
    says("rounding has cost nothing", abs(cost) < 0.5)


def test_the_additive_model(ch, says):
    def curve(name, values):
        probed = ch.facts(ch.pd.DataFrame({name: values}), ch.X[[name]])
        return (probed @ ch.pd.Series(ch.additive[1:], ch.F.columns)[probed.columns]).to_numpy()

    low, middle, high = curve("Income", [40, 101, 300])
    says("steeply up to an income of 100", low - middle > 1, abs(middle - high) < 0.2)
    new, settled, old = curve("Seniority", [0, 10, 20])
    says("the bend that we saw", new - settled > 2 * (settled - old))
    lead = held_out(ch, ch.additive, ch.F_test) - held_out(ch, ch.beta, ch.A_test)
    says("same as with straight lines", abs(lead) < 0.5, ch.agrees)


def test_the_lists(ch, says):
    first, risk = ch.rules[0]
    expected = [("Records", "is no"), ("Job", "is not partime")]
    says("no record and no temporary job", first == expected, risk < 0.5)
    says("takes most of the applicants", ch.F[first].all(axis=1).mean() > 0.5)
    says("should be our first rule", np.allclose(ch.ours, ch.stump.predict_proba(ch.pairs)[:, 1]))
    *refusing, default = (risk for _, risk in ch.refusals)
    says("the default approves", min(refusing) > 0.5 > default)
    _, sizes = ch.read_list(ch.refusals, ch.F_test)
    says("Its explanations are longer", sizes.mean() > ch.sizes.mean())
    for at in range(0, len(ch.F_test), 50):
        row = {name: 0 for name, _ in ch.F.columns} | dict(ch.F_test.iloc[at].items())
        asked = set()
        for rule, _ in ch.refusals:
            holds = [row[fact] for fact in rule]
            asked |= {fact[0] for i, fact in enumerate(rule) if all(holds[:i])}
            if all(holds):
                break
        says("We count as we do", len(asked) == sizes[at])


def test_the_frontier(ch, says):
    results = ch.results
    trees = results.loc[list(ch.TREES)]
    short = trees[trees["size"].between(2, 4)]
    says("Every tree of size between", short.lead > 0, short.lead < 1.25)
    says("about the size of the margins", abs(short.lead.max() - short.margin.mean()) < 0.25)
    says("three kinds of tree", np.ptp(short.lead.groupby(level=0).mean()) < 0.5)
    listed = results.loc["refusal list", "length 4"]
    says(f"{listed.accuracy:.1f}% at a size of {listed['size']:.1f}")
    says(f"lead of {listed.lead:.1f} points", listed.lead == results.lead.max())
    says("point or more at every length", results.loc["refusal list"].lead >= 1)
    nobody = ch.accuracy(False, ch.is_bad)
    says("no more accurate than approving everyone", results.accuracy[SPARSE, "k = 1"] <= nobody)
    says("small lead while explanations are short", short.lead.between(0, 2), 0 < listed.lead < 2)
    says("sums win once", results.accuracy.idxmax() == (SPARSE, "k = 13"))
    says("as well as any tree", listed.accuracy >= trees.accuracy)
    says("No tree reaches 78%", trees.accuracy < 78)
    says("CART gets worse", results.loc["pruned CART"].accuracy.diff().iloc[-1] < -1)
    sparse = results.loc[SPARSE].accuracy
    level = sparse["k = 4"] < trees.accuracy.max() < sparse["k = 5"]
    says("best tree at five attributes", level, np.diff(sparse) > 0)
    additive = results.loc["additive"]
    says("ties with it at every size", additive.lead.abs() < additive.margin)
    says("scorecards pay about a point", results.loc["scorecard"].lead.iloc[1:].round() == -1)
    mixed = 0.7 * ch.right[SPARSE, "k = 2"] + 0.3 * ch.right[SPARSE, "k = 3"]
    says("30% of the applicants", np.allclose(ch.yardstick(2.3), mixed))


def test_the_price_of_a_tree(ch, says):
    leads = ch.right.sub(ch.right[ch.best_tree], axis=0)
    ratios = leads.mean() / (2 * leads.sem())
    says("edge of its margin", 0.8 < ratios[ch.best_list] < 1.3)
    says("three more right decisions", round(leads[SPARSE, "k = 13"].mean()) == 3)
    says("beyond doubt", ratios[SPARSE, "k = 13"] > 2)
    says("no more accurate than a card", abs(ratios["scorecard", "7 lines"]) < 0.5)


def test_settling(ch, says):
    settled_by, refused = ch.settled_by.to_numpy(), ch.card_refuses.to_numpy()
    says("four of the seven lines", round(settled_by.mean()) == 4, len(ch.points) == 7)
    says("fewer than three settle", settled_by[refused].mean() < 3)
    points = ch.points.to_numpy()
    subsets = np.array(list(np.ndindex(*[2] * len(points))))
    for holds in subsets:
        least = (subsets * holds) @ points
        most = least + (1 - subsets) @ points
        fewest = subsets[(least >= ch.cutoff) | (most < ch.cutoff)].sum(axis=1).min()
        says("we find the fewest", ch.settling_facts(points, holds, ch.cutoff) == fewest)


def test_where_a_tree_wins(ch, says):
    truth = ch.labels[ch.X_test.index]
    scores = {name: ch.accuracy(refused, truth) for name, refused in ch.decisions.items()}
    says("as well as the policy", abs(scores["ShortRule"] - scores["the policy itself"]) < 0.3)
    says("nine points behind", round(scores["ShortRule"] - scores["additive"]) == 9)
    says("Two columns are enough", ch.repaired == ch.decisions["the policy itself"])
    five, every = (ch.behind[f"logistic, {k} pixels"] for k in (5, 64))
    says("ahead by eleven points", round(five.mean()) == -11, -five.mean() > 4 * five.sem())
    says(f"looks at {np.count_nonzero(ch.digit_tree.feature_importances_)} pixels")
    says("never at more than five", ch.digit_tree.metrics().expl_wc <= 5)
    says("far more accurate", every.mean() > 10)


def test_the_audit(ch, says):
    points, bad = ch.points["Income"], ch.by_income["mean"]
    says([f"blank earns {points['is blank']} points", f"low income {points['≤ 100']}"])
    says([f"{bad['blank']:.0%} of the blanks", f"{bad['low']:.0%} of the low incomes"])

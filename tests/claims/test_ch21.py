import numpy as np
import pytest
from helpers.claims import *
from scipy.optimize import minimize_scalar
from scipy.special import expit
from sklearn.tree import DecisionTreeRegressor

FEWER = {"for _ in range(6):": "for _ in range(2):"}
EDITS = [
    {
        "NOISE = 0.4": "NOISE = 0.0",
        "n_trees=25": "n_trees=1",
        "y_train, 200, min_samples_leaf=5),": "y_train, 1, min_samples_leaf=5),",
        "for drawn in (13, 3, 1)": "for drawn in (1,)",
        "range(1, 151)": "range(1, 3)",
        # With leaves as large as this, the forest refuses nobody.
        "Classifier(200, min_samples_leaf=5": "Classifier(3, min_samples_leaf=900",
        "for budget in (2, 4)": "for budget in (1,)",
    }
]


def test_bias_and_variance_on_the_wave(ch, says):
    stump, deep, bagged = (ch.terms[name] for name in ch.fits)
    says("has the more bias", stump["squared bias"] > 10 * deep["squared bias"])
    says("tree has almost no bias", deep["squared bias"] < 0.01)
    says("as large as the noise", deep.variance == pytest.approx(deep.noise, rel=0.1))
    says("Bagging has halved the variance", round(deep.variance / bagged.variance) == 2)
    says("bias is still almost nothing", bagged["squared bias"] < 0.01)
    says(f"Why did {len(ch.bags[0])} trees")
    says("mean over all thirty", len(ch.training_sets) == 30)
    says("Stumps lie close together", stump.variance < bagged.variance)

    # Two equally likely targets at each point, with the noise's variance, give the exact mean.
    targets = ch.wave(ch.points) + ch.NOISE * np.array([-1, 1])[:, None, None]
    errors = [np.mean((targets - predicted) ** 2) for predicted in ch.fits.values()]
    says("three squares give the three terms", np.allclose(errors, ch.terms.sum()))


def test_the_theorem_predicts_smaller_forests(ch, says):
    for drawn, risks in ch.small.items():
        one_tree, _, floor, _ = ch.measured.loc[drawn]
        for size in 1, 4:
            averages = risks.reshape(len(risks), -1, size, risks.shape[-1]).mean(axis=2)
            found = averages.var(axis=0, ddof=1).mean()
            predicted = floor + (one_tree - floor) / size
            says("a subtraction gives the floor", found == pytest.approx(predicted, rel=0.02))


def test_drawing_attributes(ch, says):
    every, three, one = (ch.measured.loc[drawn] for drawn in (13, 3, 1))
    says(f"rounds down to {int(ch.loans.shape[1] ** 0.5)}")
    says(f"draws all {ch.loans.shape[1]} attributes")
    says(["into ten small ones", "grow twenty trees"], ch.small[3].shape[:2] == (10, 20))
    says("three halves the correlation", 0.45 < three["ρ"] / every["ρ"] < 0.55)
    says("nearly halves the floor", 0.5 < three.floor / every.floor < 0.6)
    rise = one["noise + bias²"] - three["noise + bias²"]
    says(
        ["lowers the floor again", "more than the floor falls"], 0 < three.floor - one.floor < rise
    )


def test_the_forests_level_off(ch, says):
    first, fifteen, hundred, last = (ch.growth.loc[count] for count in (1, 15, 100, 200))
    says(["One deep tree is worse", "Both start above the line"], first > ch.constant)
    says("many is far better", last < 0.8 * ch.constant)
    says("Fifteen trees bring most", first - fifteen > 0.8 * (first - last))
    says("by less than 0.001", (hundred - last).abs() < 0.001)
    says("neither turns upwards", last - ch.growth.min() < 0.001)
    says(["forest's floor is the lower", "forest a little lower"], last.idxmin() == "random forest")
    says("and so to each other", np.abs(ch.ours - ch.theirs).mean() < 0.03)


def test_boosted_stumps(ch, says):
    distance = [np.mean((stage - ch.wave(ch.points)) ** 2) for stage in ch.stages]
    says(
        "Twenty stumps together draw a wave", distance[20] < ch.terms["depth 1"]["squared bias"] / 2
    )
    says("then leaves it", distance[-1] > 2 * distance[20])
    X, y = ch.training_sets[0]
    noise = y - ch.wave(X)
    residuals = y - np.interp(X[:, 0], ch.points[:, 0], ch.stages[20])
    says("residuals are mostly noise", np.corrcoef(noise, residuals)[0, 1] ** 2 > 0.5)
    stump = DecisionTreeRegressor(max_depth=1).fit(X, y - y.mean())
    errors = [np.var(y - rate * stump.predict(X)) for rate in (0, 1, 2, 2.1)]
    says(
        "rate from 0 to 2", errors[1] < errors[0] == pytest.approx(errors[2]), errors[3] > errors[0]
    )


def test_the_step_is_close_to_the_least_log_loss(ch, says):
    z = np.full(len(ch.y_train), -1.0)
    tree, steps = ch.one_round(ch.X_train, ch.y_train, expit(z))
    leaves = tree.apply(ch.X_train)
    leaf = min(np.unique(leaves), key=lambda leaf: abs(steps[leaf]))
    y = ch.y_train[leaves == leaf]
    least = minimize_scalar(lambda step: np.sum(np.logaddexp(0, step - 1) - y * (step - 1)))
    says("step to its lowest point", steps[leaf] == pytest.approx(least.x, rel=0.2))


def test_learning_rates(ch, says):
    rounds, least = ch.best["best round"], ch.best["Brier score"]
    says("upwards almost at once", rounds[1.0] < 10)
    says("then rises steeply", ch.validation[1.0].iloc[-1] > least[1.0] + 0.02)
    says(["smaller rates need more rounds", "fall later"], np.diff(rounds) > 0)
    rise = ch.validation.iloc[-1] - least
    says("lower and flatter minimum", least.iloc[1:] < least[1.0], np.diff(rise) < 0)
    says("the very same risks", np.allclose(ch.boosted, ch.booster.predict_proba(ch.X_test)[:, 1]))


def test_what_an_ensemble_gains(ch, says):
    tree, ties = ch.scores.loc["RiskRule"], ch.scores.loc[["boosting", "logistic regression"]]
    says(["wholly above zero", "ensemble beats one tree"], tree["gap from"] > 0)
    says("Both will beat our tree", ties.Brier["boosting"] < tree.Brier)
    says("neither will beat logistic regression", ch.scores.Brier.idxmin() == "logistic regression")
    lead = ch.scores.accuracy["random forest"] - tree.accuracy
    says("a point and a half", round(200 * lead) == 3)
    says(
        ["two intervals contain zero", "so does logistic regression"],
        ties["gap from"] < 0,
        ties["gap to"] > 0,
    )
    rival = ch.study.drop(columns="boosting").max(axis=1)
    lead = ch.study.boosting - rival
    says("five of the six tables", (lead > 0).sum() == 5, len(lead) == 6)
    says("On htru2 ... too small", 0 < lead["htru2"] < 0.02)
    says("twice the skill", round((ch.study.boosting / rival)["eeg eye state"]) == 2)


def test_explanation_sizes(ch, says):
    says(f"nearly all {ch.loans.shape[1]}", ch.sizes["10 trees of the forest"] > 12)
    says(f"boosted trees ask about {ch.sizes['boosting']:.0f}")
    first = ch.dx.from_sklearn(ch.forest, member=0).explain(ch.X_test)["size"].mean()
    says("on all the paths together", np.isclose(ch.sizes["1 tree of the forest"], first))


def test_impurity_importance(ch, says):
    says("average over the trees", np.allclose(ch.importance, ch.fooled.feature_importances_))
    says("noise outranks `Records`", ch.importance.noise > ch.importance.Records)
    says("offers thousands of thresholds", ch.noisy.noise.nunique() > 2000)
    says("the coin offer one each", ch.noisy[["Records", "coin"]].nunique() == 2)


def test_distillation(ch, says):
    table = ch.distilled
    student = table.loc[f"student, budget {max(ch.students)}"]
    says(f"fidelity of {student.fidelity:.0%}")
    says(f"everyone scores {table.fidelity['approve everyone']:.0%}")
    says("one in five", round(1 / (1 - student["on refusals"])) == 5)
    lead = table.loc["RiskRule"] - student
    says("only a point lower", round(100 * lead.fidelity) == -1)
    over_nothing = student.fidelity - table.fidelity["approve everyone"]
    says("from the labels alone", -lead.fidelity < over_nothing / 2)
    says("about the same Brier score", abs(lead.Brier) < 0.005)
    says(f"repeats only {table['on refusals']['our own forest']:.0%}")


def test_the_students_advice_and_its_control(ch, says):
    says("do as they were told", ch.by_student == 0)
    again = ch.by_forest
    says("refuses most of them again", again > 0.5)
    says("on six bootstrap samples", len(ch.control) == 6)
    says(f"between {100 * min(ch.control):.0f} and {max(ch.control):.0%}")
    says("about half on average", abs(np.mean(ch.control) - 0.5) < 0.05)
    says(f"{again:.0%} lies within", min(ch.control) < again < max(ch.control))


def test_the_solutions(ch, says):
    def variance(correlation):
        covariances = 0.1 * (correlation + (1 - correlation) * np.eye(10))
        return covariances.mean()

    says(f"ten trees have variance {variance(0.3):.3f}")
    says(f"have variance {variance(0.15):.4f}", variance(0.15) < ch.floor)
    n = len(ch.X_train)
    says(f"close to $1/e$, or {(1 - 1 / n) ** n:.0%}")
    right = np.array(ch.losing_vote())
    says("three rows of five", right.shape[1] == 5, right.sum(axis=1) == 3)
    says("vote on only two", np.sum(right.sum(axis=0) >= 2) == 2)
    risks = ch.each_prediction(ch.grown["random forest"], ch.X_test)
    gain = ch.brier(risks, ch.y_test) - ch.brier(ch.ours, ch.y_test)
    says("gains exactly as much", np.isclose(gain, risks.var(axis=0).mean()))
    says("The importance is small", ch.forest.feature_importances_[ch.column] < 0.02)
    says("the claim is false", ch.is_swayed.any())

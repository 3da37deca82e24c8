import numpy as np
import pandas as pd
from helpers.claims import *
from scipy.stats import binomtest
from sklearn.base import clone

import dtexplain as dx

FEWER = {"size=(5, len(X_train))": "size=(2, len(X_train))", "n_trees=10": "n_trees=2"}
EDITS = [
    {
        "loans.loc[[44]]": "loans.loc[[0]]",
        "max_explanation=4": "max_explanation=1",
        'withheld = ["Age", "Marital"]': 'withheld = ["Age", "Marital", "Job"]',
    },
    {  # neither model refuses anybody
        "leaf_cost=1.5": "leaf_cost=1000",
        "with_threshold(0.5,": "with_threshold(0.99,",
    },
]


def decision(ch, model, **changes):
    return model.predict(ch.seen(model, ch.applicant.assign(**changes)))[0]


def test_the_drafts_advice(ch, says):
    draft = ch.draft
    income = ch.facts.Income
    said = draft.explain(ch.applicant, conditions=True).iloc[0]
    says(
        "to two ... modest income ... temporary job",
        said.prediction == "bad",
        [c.column.name for c in said.conditions] == ["Income", "Job"],
    )
    first = dx.CARTClassifier(max_depth=6).fit(ch.X_train, ch.y_train)
    says("for six reasons", first.explain(ch.applicant)["size"] == 6)
    default = dx.ShortRuleClassifier().fit(ch.X_train, ch.y_train)
    says("far lower than the one", 3 * draft.leaf_cost_ < default.leaf_cost_)
    says("much smaller than the draft", 2 * default.get_n_leaves() < draft.get_n_leaves())
    changes = ch.smallest_changes(draft, ch.facts)
    says("One change is enough ... choice", len(changes[0]) == 1, len(changes) > 1)
    ((less,),) = (change for change in changes if ch.asks_for_less(change, income))
    says(["is this: earn less", f"applicant's income is {income:.0f}"])
    (rise,) = draft.counterfactuals(ch.applicant, to="good", conditions=True).conditions.item()
    says(f"rise above {rise.above:.0f} or fall to {less.at_most:.0f}")
    says("though only just", 0.9 < (rise.above - income) / (income - less.at_most) <= 1)
    absurd = ch.told_to_earn_less(draft)
    says("Others are less lucky", np.mean(absurd) > 0.1)
    says("The advice is better", not any(ch.told_to_earn_less(draft, **ch.limits)))
    along = [decision(ch, draft, Income=x) for x in (less.at_most, income, rise.at_most)]
    says(["approve a poorer twin", "refuses, and approves again"], along == ["good", "bad", "good"])


def test_the_revised_model(ch, says):
    revised = ch.revised
    gap = revised.score(ch.X_test[ch.usable], ch.y_test) - ch.draft.score(ch.X_test, ch.y_test)
    says("far fewer rules", 2 * revised.get_n_leaves() < ch.draft.get_n_leaves())
    says("loses no accuracy", gap >= 0)
    says("tells nobody to earn less", not any(ch.told_to_earn_less(revised)))
    twins = ch.applicant[ch.usable].iloc[[0] * 1000].assign(Income=range(1000))
    for job in ch.loans.Job.dropna().unique():
        says("risk never rises", np.diff(revised.predict_proba(twins.assign(Job=job))[:, 0]) <= 0)
    falls = {
        job: np.ptp(revised.predict_proba(twins.assign(Job=job))[:, 0])
        for job in ("partime", "fixed")
    }
    says(["temporary job it is level", "see it step down"], falls["partime"] == 0 < falls["fixed"])
    says("Most of these rules ask", ch.all_rules.rule.str.contains("Income").mean() > 0.5)
    refusing = revised.rules(conditions=True).query("prediction == 'bad'").conditions
    on_income = [each for rule in refusing for each in rule if each.column.name == "Income"]
    says("put only a ceiling", len(on_income) > 0, [each.above is None for each in on_income])
    shorter = clone(revised).set_params(max_explanation=3).fit(ch.X_train[ch.usable], ch.y_train)
    says("no decision would depend on income", ~shorter.rules().rule.str.contains("Income"))
    own = pd.Series(revised.predict_proba(ch.X_train[ch.usable])[:, 0])
    by_rule = own.groupby(revised.apply(ch.X_train[ch.usable]))
    says("average over its rows", abs(by_rule.mean() - ch.all_rules.probability) < 0.01)
    says("risk of the finer leaf", by_rule.nunique().max() > 1)
    says("of four conditions", revised.metrics().expl_wc == 4)


def test_the_four_explanations(ch, says):
    def verdict(**changes):
        return ch.revised.predict(ch.row.assign(**changes))[0]

    facts = ch.row.iloc[0]
    says(
        "second refused applicant", verdict() == "bad", facts.Job == "fixed", facts.Records == "yes"
    )
    job, record, years = ch.walk.after - ch.walk.before
    says("starts at the overall risk", abs(ch.walk.before[0] - np.mean(ch.y_train == "bad")) < 0.01)
    says(
        ["permanent job lowers it", "raises it a long way", "raise it further"],
        ch.walk.attribute.tolist() == ["Job", "Records", "Seniority"],
        record > 0.2,
        job < 0 < years < record,
    )
    says("`reasons` does the same", np.isclose(ch.reasons.effect.to_numpy(float), [record, years]))
    says(
        "they leave out the permanent job",
        "partime" in ch.four["rule"],
        "partime" not in ch.four["reasons"],
    )
    says("it can drop nothing", ch.four["minimal"] == ch.four["rule"])
    says("temporary worker with large assets", verdict(Job="partime", Assets=50_000) == "good")
    advice = ch.revised.counterfactuals(ch.refused, to="good", plain=True).change
    says("to take a temporary job", (advice == "Job is partime").any())
    least = min(years for years in range(50) if verdict(Seniority=years) == "good")
    says("stay longer in the job", ch.four["counterfactual"].endswith(f"job is at least {least}"))
    says([f"second applicant after {least - 1} years", f"approves after {least}"])
    says("wait for years", least - facts.Seniority > 1)
    says([f"for under {least} years", f"approved after {least} years"])


def test_the_evidence(ch, says):
    theirs = ch.evidence["draft"]
    bad = (theirs.observed * theirs.test_samples).round()
    ours = ch.interval(bad, theirs.test_samples)
    says("and this interval", np.isclose(ours, [theirs.low, theirs.high]))
    says("Each ... rests on fewer than twenty", ch.boldest.samples < 20)
    says("even half of the time", ch.boldest.low < 0.5)
    draft, revised = ch.evidence.values()
    for name, table in ch.evidence.items():
        refusing = sum(ch.models[name].rules().prediction == "bad")
        says("all the rules that refuse", len(table) == refusing)
    by_chance = ch.misses_by_chance(draft)
    says("one of the draft's twelve", len(draft) == 12, abs(by_chance.mean() - 1) < 0.2)
    missed = sum(draft.probability > draft.high)
    says("too many misses for chance", np.mean(by_chance >= missed) < 0.01)
    says("rule claimed too much", draft.probability >= draft.low)
    small = draft.query("samples < 20")
    overstated = np.average(small.probability - small.observed, weights=small.test_samples)
    says("overstate their certainty", overstated > 0.1)
    says("rules have more support", revised.test_samples.median() > draft.test_samples.median())
    says(
        ["None of its four intervals misses", "four intervals, each of which holds"],
        len(revised) == 4,
        revised.probability.between(revised.low, revised.high),
    )
    confirmed = revised.low > 0.5
    says(["confirms for only two", "right more often than not"], confirmed.sum() == 2)
    says(
        "too few test rows to tell",
        revised.high > 0.5,
        revised.test_samples[~confirmed] < revised.test_samples[confirmed].min() / 2,
    )
    says("most of them wide", (draft.high - draft.low).median() > 0.4)
    says("usually to the right", (draft.probability > draft.observed).mean() > 0.5)
    turned = np.unique(ch.draft.apply(ch.X_train)[ch.changed])
    support = ch.draft.rules(ch.X_test, ch.y_test).test_samples
    says("only a few test rows", support[turned].min() < 5)


def test_instability(ch, says):
    trees = ch.redrafts
    accuracy = (trees == ch.is_bad).mean(axis=1)
    says(["five such samples", "much the same accuracy"], len(trees) == 5, np.ptp(accuracy) < 0.04)
    says("only the narrow block", 0 < trees.all(axis=0).sum() < trees.any(axis=0).sum() / 5)
    table = ch.stability
    differ = table.disagree
    smallest = {name: model.rules().samples.min() for name, model in ch.models.items()}
    says("constraints and larger leaves", smallest["draft"] < smallest["revised"])
    says("more stable than the draft", differ["revised"] < 0.9 * differ["draft"])
    says("also refuses fewer people", table.refused["revised"] < table.refused["draft"])
    says(
        ["disagreement by over a third", "raises its accuracy"],
        differ["ten CARTs, averaged"] < 2 / 3 * differ["CART"],
        table.accuracy["ten CARTs, averaged"] > table.accuracy["CART"],
    )
    says("Keeping the splits helps most", differ.idxmin() == "revised, same splits")
    says("No remedy removes the problem", differ > 0.02)


def test_fairness(ch, says):
    says(
        ["for being single", "evidence of fewer than twenty"],
        ch.direct.samples.sum() < 20,
        ch.direct.prediction.nunique() == 2,
        ch.direct.rule.str.contains("single"),
    )
    others = ch.X_test.Marital.value_counts()[["divorced", "separated", "widow"]]
    says("too few to measure", others < 50)
    says("neither age nor marital", {"Age", "Marital"}.isdisjoint(ch.revised.feature_names_in_))
    says(["more often, on both measures", "single is above that for married"], ch.gaps.gap > 0)
    says("each gap would count as significant", ch.gaps["p-value"] < 0.05)
    marital = ch.gaps.index.str.contains("single")
    says(["marital status survive", "lacks demographic parity"], ch.gaps.corrected[marital] < 0.05)
    says(
        ["for age narrowly fail", "did not survive the correction"],
        ch.gaps.corrected[~marital].between(0.05, 0.1),
    )
    says("no more of them bad", ch.by_group.bad["25 or under"] <= ch.by_group.bad["over 25"])
    says(f"only {ch.by_group.rows['25 or under']:.0f} young applicants")
    temporary = ch.X_test.Job == "partime"
    says(
        ["temporary job counts against", "more likely to have one"],
        ch.outcomes.refused[temporary].mean() > 2 * ch.outcomes.refused[~temporary].mean(),
        ch.temporary["single"] > 2 * ch.temporary["married"],
    )
    lines = ch.cell("detective = ").printed.splitlines()[1:]
    aucs = pd.Series(lines).str.extract(r"AUC (\S+)")[0].astype(float)
    says("two questions recover much", aucs > 0.75)
    says(
        ["Seniority helps to reveal", "asks about seniority"],
        "Seniority" in lines[1],
        ch.revised.rules().rule.str.contains("Seniority").any(),
    )


def test_the_report(ch, says):
    lead = (ch.outcomes.refused == ch.is_bad).mean() - (1 - ch.is_bad.mean())
    says("a few points more accurate", 0.02 < lead < 0.06)
    says("misses half", abs(ch.outcomes.refused[ch.is_bad].mean() - 0.5) < 0.01)
    says("Nobody whom it refuses could pass", ~ch.can_act)
    says("never ask about the loan", ~ch.revised.rules().rule.str.contains("Amount|Price|Time"))
    page = ch.page.to_html()
    says("gathers such figures", [heading in page for heading in ("Calibration", "By group")])


def test_the_solutions(ch, says):
    def low(n):
        return binomtest(n, n).proportion_ci().low

    says(f"Four out of four ... {low(4):.2f}")
    says(f"{next(n for n in range(1, 99) if low(n) >= 0.9)} rows without a miss")
    says("only a few dozen rules", 24 <= len(ch.X_test) // ch.needed <= 60)
    from_votes = ch.from_votes(ch.redrafts.sum(axis=0), len(ch.redrafts))
    says("Gini impurity of the votes", np.isclose(from_votes, ch.disagreement(ch.redrafts)))
    a, b = ((0.6 * bad, 0.1 * (100 - bad)) for bad in (20, 40))
    says(f"A, it refuses {a[0]:.0f} bad and {a[1]:.0f} good")
    says(f"B it refuses {b[0]:.0f} bad and {b[1]:.0f} good")
    says(f"{a[0] / sum(a):.0%} of the time in A, and {b[0] / sum(b):.0%}")
    says("larger still here", ch.gap > ch.gaps.gap.iloc[1])
    says("far beyond chance", ch.p_value < 0.001)

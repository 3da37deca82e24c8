"""The problem sets are well posed on many seeds, keep their secrets, and can be marked.

Each question is solved again here from what the student is shown, in plain Python and mostly in
exact fractions. PROBLEM_SEEDS=1000 tries more seeds.
"""

import csv
import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections import Counter
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, permutations, product
from pathlib import Path

import nbformat
import pytest
import syllabus
from problem_sets import SETS
from problem_sets.__main__ import STUB, main
from problem_sets.notebook import SETUP, notebook, question_cells, total
from problem_sets.questions import Program, Reading, Trace, Written, ask

ROOT = Path(__file__).parents[2]
LAB = [sys.executable, "-m", "jupyterlab"]
SEED = "a seed for the tests alone"
MANY = int(os.environ.get("PROBLEM_SEEDS", 20))
FEW = max(2, MANY // 10)  # for the questions that fit models, or have many cases
BY_HAND = [question for s in SETS.values() for question in s.QUESTIONS[:3]]
IN_CODE = [question for s in SETS.values() for question in s.QUESTIONS[3:5]]
REAL = [s.QUESTIONS[6] for s in SETS.values()]


@cache
def draw(question, number=0):
    return ask(question, f"{SEED} {number}" if number else SEED)


def drawn(question):
    return [draw(question, number) for number in range(MANY if question in BY_HAND else FEW)]


def name_of(question):
    return question.__name__


# What a student would work out on paper. A row is a dict, and a tree is nested.


def only_least(options, key, margin=0.003):
    first, *rest = sorted(options, key=key)
    assert not rest or key(rest[0]) - key(first) >= margin, f"{first} ties with {rest[0]}"
    return first


def strictly_sorted(options, key):
    ranked = sorted(options, key=key)
    assert all(key(b) - key(a) >= 0.003 for a, b in pairwise(ranked))
    return ranked


def exact(number):
    return Fraction(str(number))


def mean(values):
    values = list(values)
    return sum(values) / Fraction(len(values))


def counts(rows):
    return list(Counter(row["class"] for row in rows).values())


def gini(counts):
    return sum(counts) - Fraction(sum(k * k for k in counts), sum(counts))


def bits(counts):
    return sum(k * math.log2(sum(counts) / k) for k in counts)


def pairs(rows):
    return sum(a["class"] != b["class"] for a, b in combinations(rows, 2))


def weight(rows):
    return sum(row.get("weight", 1) for row in rows)


def wpm(rows):
    return pairs(rows) * weight(rows)


def splits(rows, attributes="ab"):
    found = {}
    for a in attributes:
        for low, high in pairwise(sorted({row[a] for row in rows})):
            sides = [r for r in rows if r[a] <= low], [r for r in rows if r[a] > low]
            found[a, (low + high) / 2] = sides
    return found


def gini_after(sides):
    return sum(gini(counts(side)) for side in sides)


def group(rows, a, row):
    return [other for other in rows if other[a] == row[a]]


def follow(tree, row):
    path = []
    while isinstance(tree, tuple):
        path.append(tree[:2])
        tree = tree[2] if row[tree[0]] <= tree[1] else tree[3]
    return path, tree


def subtrees(tree, used=frozenset()):
    """Every subtree, as its leaves' class counts and explanation sizes. The whole one is last."""
    if not isinstance(tree, tuple):
        return [[(tree, len(used))]]
    below = [a + b for a, b in product(*(subtrees(side, used | {tree[0]}) for side in tree[2:]))]
    return [[([sum(c[k] for c, _ in below[0]) for k in (0, 1)], len(used))], *below]


def errors(leaves):
    return sum(min(counts) for counts, _ in leaves)


class ByHand:
    """A method for each question, which takes what is shown and lists the answers."""

    def measure_a_tree(tree, rows, row, a):
        paths = [follow(tree, each)[0] for each in rows]
        sizes, x = [len(dict(path)) for path in paths], rows[row - 1][a]
        cuts = [t for b, t in paths[row - 1] if b == a]
        average = sum(size * each["weight"] for size, each in zip(sizes, rows)) / weight(rows)
        interval = [max(t for t in cuts if t < x), min(t for t in cuts if t > x)]
        return list(map(len, paths)), sizes, average, interval

    def cart_root(rows):
        sides = splits(rows)
        best, before = only_least(sides, lambda s: gini_after(sides[s])), gini(counts(rows))
        gain = bits(counts(rows)) - sum(bits(counts(side)) for side in sides[best])
        return before, list(best), before - gini_after(sides[best]), gain / len(rows)

    def ser_dt_step(rows, old, new, f):
        balanced = {s: v for s, v in splits(rows).items() if 2 * max(map(wpm, v)) <= wpm(rows)}
        cost = {s: gini_after(sides) for s, sides in balanced.items()}
        assert max(cost.values()) < gini(counts(rows))  # so none is set aside for having no gain
        taken = only_least(cost, lambda s: cost[s] * (exact(f) if s[0] == old else 1))
        best = {a: min(cost[s] for s in cost if s[0] == a) for a in "ab"}
        return wpm(rows), [t for a, t in cost if a == old], list(taken), best[new] / best[old]

    def depth_on_the_loans(results, baseline):
        (deep,) = [r for r in results if (r["learner"], r["depth limit"]) == ("SER-DT", 12)]
        return max(r["test"] for r in results) - baseline, 1 - deep["expl_avg"] / deep["depth_avg"]

    def shortest_explanations(rows, row):
        def average(a, rows=rows):
            second = [each for each in rows if pairs(group(rows, a, each))]
            return 1 + Fraction(weight(second), weight(rows))

        def ties(z):
            changed = [{**r, "weight": z} if r["row"] == row else r for r in rows]
            return average("a", changed) == average("b", changed)

        best = only_least("ab", average)
        (z,) = filter(ties, range(1, weight(rows) + 1))
        settled = [each["row"] for each in rows if not pairs(group(rows, best, each))]
        return average("a"), average(best), settled, z

    def a_code(masses):
        ideal = [math.log2(sum(masses) / mass) for mass in masses]
        assert all(abs(d - round(d)) > 0.01 for d in ideal)
        lengths = [math.ceil(d) + 1 for d in ideal]
        starts = [sum(2 * 2**-d for d in lengths[:i]) for i in range(len(lengths))]
        words = [f"{int((start + 2**-d) * 2**d):0{d}b}" for start, d in zip(starts, lengths)]
        nodes = {word[:i] for word in words for i in range(len(word) + 1)}
        forks = [node for node in nodes if {node + "0", node + "1"} <= nodes]
        depths = [sum(word.startswith(fork) for fork in forks) for word in words]
        return lengths, words, depths, bits(masses) / sum(masses)

    def a_lower_bound(rows):
        progress = [wpm(rows) - max(wpm(group(rows, a, row)) for row in rows) for a in "abc"]
        lightest = min(row["weight"] for row in rows)
        return wpm(rows), progress, wpm(rows) / max(progress), math.log(wpm(rows) / lightest)

    def optimal_on_the_loans(results, n, good, baseline):
        ratio = results[0]["depth_avg"] / results[1]["depth_avg"]
        return ratio, 4 * math.log(good * (n - good) * n)

    def two_learners(scores):
        lead = {r["dataset"]: exact(r["new"]) - exact(r["old"]) for r in scores}
        ranked = strictly_sorted(filter(None, lead.values()), abs)
        n, wins, overall = len(ranked), sum(d > 0 for d in ranked), mean(lead.values())
        p = sum(math.comb(n, k) for k in range(n + 1) if abs(2 * k - n) >= abs(2 * wins - n)) / 2**n
        moved = {a: abs(mean(lead[b] for b in lead if b != a) - overall) for a in lead}
        ranks = sum(rank for rank, d in enumerate(ranked, 1) if d > 0)
        return overall, p, ranks, only_least(moved, lambda a: -moved[a])

    def edges_cut(rows, t):
        gain, score = {}, {}
        for (_, at), (left, right) in splits(rows, "a").items():
            D = sum(a["class"] != b["class"] for a, b in product(left, right))
            gain[at] = (len(left) * (D + pairs(right)) + len(right) * (D + pairs(left))) / 9
            score[at] = D + pairs(right) + D * pairs(left)
        taken = [only_least(gain, lambda at: -gain[at]), only_least(score, lambda at: -score[at])]
        return gain[t], max(gain.values()), score[t], taken

    def weakest_links(tree, penalty):
        lines = [(errors(leaves), len(leaves)) for leaves in subtrees(tree)]
        path, breaks = [lines[-1]], []
        while path[-1][1] > 1:
            wrong, size = path[-1]
            meets = {i: Fraction(e - wrong, size - k) for i, (e, k) in enumerate(lines) if k < size}
            first = only_least(meets, meets.get)
            path.append(lines[first])
            breaks.append(meets[first])
        assert breaks[0] > 0
        return breaks[0], breaks[-1], [k for _, k in path], min(e + penalty * k for e, k in lines)

    def a_frontier_for_the_loans(results, price):
        frontier, best = [], 0
        for row in strictly_sorted(results, lambda row: row["expl_avg"]):
            assert row["accuracy"] != best
            if row["accuracy"] > best:
                frontier, best = [*frontier, row["tree"]], row["accuracy"]
        chosen = only_least(results, lambda row: price * row["expl_avg"] - row["accuracy"])
        return sorted(frontier), chosen["tree"]

    def best_first(splits, alpha, beta):
        def impurity(counts, alpha=alpha, beta=beta):
            return (1 - sum((k / sum(counts)) ** alpha for k in counts) ** beta) / (alpha - 1)

        def gain(leaf, *criterion):
            sets = whole[leaf], *sides[leaf]
            before, left, right = (sum(c) * impurity(c, *criterion) for c in sets)
            return before - left - right

        sides = {row["leaf"]: (row["left"], row["right"]) for row in splits}
        whole = {leaf: list(map(sum, zip(*sides[leaf]))) for leaf in sides}
        order = strictly_sorted(sides, lambda leaf: -gain(leaf))
        by_gini = strictly_sorted(sides, lambda leaf: -gain(leaf, 2, 1))
        return impurity(whole["A"]), gain("A"), order, by_gini

    def tune_a_penalty(steps, eta, G, epsilon, delta):
        def objective(piece, eta=0):
            below = [line for line in steps if line["from κ"] < sum(piece) / 2]
            lines = [[line for line in below if line["task"] == task][-1] for task in (1, 2, 3)]
            return mean(exact(line["loss"]) + exact(eta) * line["leaves"] for line in lines)

        pieces = list(map(list, pairwise(sorted({1, *(line["from κ"] for line in steps)}))))
        best, tasks = only_least(pieces, objective), 2 * math.log(2 * G / delta) / epsilon**2
        assert abs(tasks - round(tasks)) > 0.1
        smaller = only_least(pieces, lambda piece: objective(piece, eta))
        return best, objective(best), smaller, math.ceil(tasks)

    def grow_or_prune(rows, sigma, phi, a, t):
        def likelihood(rows):
            return math.prod(map(math.factorial, counts(rows))) / math.factorial(len(rows) + 1)

        sides = splits(rows)[a, t]
        chance = 1 / len({b for b, _ in splits(rows)}) / len(splits(rows, a))
        prior = sigma * chance * math.prod(1 - sigma / 2**phi for side in sides if splits(side))
        ratio = math.prod(map(likelihood, sides)) / likelihood(rows)
        odds = prior * ratio / (1 - sigma)
        return prior, ratio, odds, min(odds / chance, chance / odds)

    def tuning_on_digits(results):
        def seen(row):
            return mean(row[f"task {i}"] for i in (1, 2, 3))

        tuned, best = only_least(results, seen), min(row["test tasks"] for row in results)
        return tuned["test tasks"] - best, tuned["test tasks"] - seen(tuned)

    def prune_for_the_objective(tree, lam, mu):
        def sizes(leaves):
            return sum(sum(counts) * size for counts, size in leaves)

        def cost(leaves):
            return errors(leaves) + exact(lam) * sizes(leaves) + exact(mu) * len(leaves)

        best = only_least(subtrees(tree), cost)
        rows = sum(sum(counts) for counts, _ in best)
        return cost(subtrees(tree)[-1]), cost(best), [len(best), errors(best)], sizes(best) / rows

    def split_the_categories(regions):
        def counts(side):
            return [sum(r[k] for r in regions if r["region"] in side) for k in ("good", "bad")]

        def risk(side):
            return Fraction(counts(side)[1], sum(counts(side)))

        def cost(side):
            return gini(counts(side)) + gini(counts(set("ABCDE") - set(side)))

        sides = [side for k in range(1, 5) for side in combinations("ABCDE", k)]
        best = only_least([side for side in sides if risk(side) < risk("ABCDE")], cost)
        return strictly_sorted("ABCDE", risk), list(best), cost(best), min(map(cost, "ABCDE"))

    def place_the_blanks(rows):
        blank = [row for row in rows if math.isnan(row["a"])]
        known = [row for row in rows if not math.isnan(row["a"])]
        options = {"missing or not": (blank, known)}  # the side with the blanks comes first
        for (_, t), (left, right) in splits(known, "a").items():
            options |= {(t, "left"): (left + blank, right), (t, "right"): (right + blank, left)}
        best = only_least(options, lambda option: gini_after(options[option]))
        filled = known + [{**row, "a": sum(r["a"] for r in known) / len(known)} for row in blank]
        risk = mean(row["class"] == "bad" for row in options[best][0])
        imputed = min(map(gini_after, splits(filled, "a").values()))
        return list(best), gini_after(options[best]), risk, imputed

    def an_ablation(results):
        gains = sorted(row["ShortRule"] - row["without lookahead"] for row in results)
        return mean(gains), mean(gains[:-1])

    def a_regression_stump(rows, k):
        def error(*sets):
            return sum((r["price"] - mean(o["price"] for o in s)) ** 2 for s in sets for r in s)

        sides = splits(rows, "a")
        best = only_least(sides, lambda split: error(*sides[split]))
        padded = [r["price"] for r in sides[best][0]] + k * [mean(r["price"] for r in rows)]
        return error(rows), best[1], error(*sides[best]), mean(padded)

    def decide_by_cost(leaves, approving, refusing):
        def stated(label):
            return [r["good"] / (r["good"] + r["bad"]) for r in leaves for _ in range(r[label])]

        def cost(approved):
            return sum(
                approving * r["bad"] if r["leaf"] in approved else refusing * r["good"]
                for r in leaves
            )

        brier = mean([(1 - p) ** 2 for p in stated("good")] + [p**2 for p in stated("bad")])
        auc = mean((p > q) + (p == q) / 2 for p, q in product(stated("good"), stated("bad")))
        best = only_least([s for k in range(5) for s in combinations("ABCD", k)], cost)
        return brier, auc, list(best), cost(best)

    def shapley_values(tree, rows):
        def value(known):
            return follow(tree, {a: rows[a not in known][a] for a in "abc"})[1]

        def shapley(a):
            before = [order[: order.index(a)] for order in permutations("abc")]
            return mean(value([*known, a]) - value(known) for known in before)

        return list(map(value, ["", *"abc", "ab", "ac", "bc", "abc"])), *map(shapley, "abc")

    def rules_on_test(wording, results):
        assert all(row["stated"] != row["high"] for row in results)
        right = sum(row["observed"] * row["test rows"] for row in results)
        return [row["rule"] for row in results if row["stated"] > row["high"]], right / 1000

    def average_the_trees(trees, row, variance, rho, target):
        def of_the_mean(n):
            """The covariances of all the pairs of n trees, over n squared."""
            return variance * (n + n * (n - 1) * exact(rho)) / n**2

        unseen = [t["prediction"] for t in trees if str(row) not in t["rows drawn"].split(", ")]
        enough = next(n for n in range(1, 1000) if of_the_mean(n) <= target)
        return mean(t["prediction"] for t in trees), mean(unseen), of_the_mean(5), enough

    def a_scorecard_and_a_list(applicants, card, rules, intercept, step, row, cutoff):
        def risk(points):
            odds = math.exp(intercept + step * points)
            return odds / (1 + odds)

        def decide(applicant):
            read = set()
            for rule in rules:
                asked = rule["if"].split(" and ")
                read.update(asked)
                if all(applicant[name] for name in asked):
                    return rule["then"], len(read)
            return "approve", len(read)

        points = sum(line["points"] * applicants[row - 1][line["question"]] for line in card)
        least = next(k for k in range(-20, 20) if risk(k) > cutoff)
        refused = [each["applicant"] for each in applicants if decide(each)[0] == "refuse"]
        return risk(points), least, refused, mean(decide(each)[1] for each in applicants)

    def measure_multiplicity(trees, per_cent):
        best = only_least(trees, lambda tree: tree["cost"])
        budget = best["cost"] * Fraction(100 + per_cent, 100)
        good = [tree for tree in trees if tree["cost"] <= budget]
        refused = {tree["tree"]: set(map(int, tree["refuses"].split(","))) for tree in good}
        changed = [each ^ refused[best["tree"]] for each in refused.values()]
        firm = sorted(set.intersection(*refused.values()))
        return list(refused), firm, len(set.union(*changed)) / 10, max(map(len, changed)) / 10

    def audit_a_tree(wording, results, n_young):
        needed = set.intersection(*(set(row["attributes"].split(", ")) for row in results))
        fairest = only_least(results, lambda row: abs(row["young"] - row["older"]))
        return sorted(needed), fairest["tree"]


@pytest.mark.parametrize("question", BY_HAND + REAL, ids=name_of)
def test_what_is_shown_gives_one_answer_and_it_is_ours(question):
    for asked in drawn(question):
        shown = {
            name: value.to_dict("records") if hasattr(value, "columns") else value
            for name, value in asked.given.items()
        }
        answers = getattr(ByHand, question.__name__)(**shown)
        for part, answer in zip(asked.parts, answers, strict=True):
            wanted = pytest.approx(float(answer)) if type(part.answer) is float else answer
            assert part.answer == wanted, (part.name, shown)
        wording = " ".join([asked.text, *(part.text for part in asked.parts)])
        assert set(re.findall(r"@(\w+)", wording)) == set(shown)


@pytest.mark.parametrize("question", BY_HAND, ids=name_of)
def test_each_answer_varies_with_the_seed(question):
    for parts in zip(*(asked.parts for asked in drawn(question))):
        ((_, commonest),) = Counter(str(part.answer) for part in parts).most_common(1)
        assert commonest <= 0.75 * MANY, parts[0].name


def test_real_results_and_hidden_cases_vary_with_the_seed():
    for question in REAL:
        first, second = ([part.answer for part in draw(question, i).parts] for i in (0, 1))
        assert first != second, question
    for question in IN_CODE:
        assert str(draw(question, 0).ordinary[1:]) != str(draw(question, 1).ordinary[1:]), question


def passes(test, answers):
    names = {}
    exec(f"{SETUP}\n{answers}", names)
    try:
        exec(test.source, names)
    except (AssertionError, TypeError):
        return False
    return True


def near_misses(answer):
    if isinstance(answer, list):
        return [answer[:-1], [*answer, answer[0]], [*answer[:-1], answer[-1] * 2 or 1]]
    return ["Z"] if isinstance(answer, str) else [answer + 0.002, answer - 0.002, math.nan]


@pytest.mark.parametrize("question", BY_HAND + REAL, ids=name_of)
def test_either_rounding_passes_and_a_near_miss_fails(question):
    asked = draw(question)
    _, solution, *tests = question_cells(1, asked)
    for part, test in zip(asked.parts, tests):
        assert passes(test, solution.source)
        if isinstance(part.answer, float):
            for nudge in (-1e-9, 1e-9):
                assert passes(test, f"{part.name} = {part.answer + nudge:.3f}")
        for wrong in [..., *near_misses(part.answer)]:
            assert not passes(test, f"nan = math.nan\n{part.name} = {wrong!r}"), (part.name, wrong)


SLIPS = {  # for each function, a plausible mistake: some of its solution, and what replaces it
    "explanation_sizes": ("used | {attribute}", "used | {len(used)}"),
    "balanced_thresholds": ("<= gamma", "< gamma"),
    "flagged_rows": ("i == R or ", ""),
    "least_average_size": ("sum(weights[o] for o in rows)", "len(rows)"),
    "signed_rank_p": (" if d != 0", ""),
    "reduced_error": ("leaves <= 2 and ", ""),
    "greatest_gain": ("math.log(q)", "math.log2(q)"),
    "single_leaf_posterior": (" if n > 1 else 1", ""),
    "least_objective_cost": ("0 if attribute in used else ", ""),
    "possible_classes": ("<= threshold", "< threshold"),
    "fewest_changes": (" if c.isdisjoint(fixed)", ""),
    "boosted": ("rate * ", ""),
    "least_cost": (" if levels else 0", ""),
    "partial_dependence": ("<= threshold", "< threshold"),
}


@pytest.mark.parametrize("question", IN_CODE, ids=name_of)
def test_the_solution_agrees_with_the_library_and_wrong_functions_fail(question):
    for asked in drawn(question):
        _, solution, *tests = question_cells(1, asked)
        example = re.search(r"want = (.*)", tests[0].source)[1]
        constant = f"def {asked.solution.__name__}(*_): return {example}"
        for test in tests:
            assert passes(test, solution.source)
            assert not passes(test, constant)
        slipped = solution.source.replace(*SLIPS[asked.solution.__name__])
        assert not all(passes(test, slipped) for test in tests)


def questions_of(number):
    return [draw(question) for question in SETS[number].QUESTIONS]


@pytest.mark.parametrize("number", SETS)
def test_a_set_has_every_kind_of_question_and_100_marks(number):
    questions = questions_of(number)
    assert list(map(type, questions)) == [Trace, Trace, Trace, Program, Program, Written, Reading]
    book = notebook(number, "", questions)
    nbformat.validate(book)
    assert total(book.cells) == 100
    proof = questions[5]
    promised = re.findall(r"\((\d+)\s+marks\)", proof.text)
    assert sum(map(int, promised)) == sum(marks for marks, _ in proof.rubric)


def students_copy(book):
    """What nbgrader leaves of a notebook. The slow test below uses its whole command."""
    from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, ClearSolutions

    for step in (ClearSolutions(code_stub=STUB), ClearHiddenTests(), ClearMarkScheme()):
        book, _ = step.preprocess(book, {})
    return book


def with_other_secrets(question):
    """The same question, with other answers, hidden cases and rubric."""
    changes = {}
    if isinstance(question, Trace):
        changes["parts"] = [replace(part, answer=part.answer * 2) for part in question.parts]
    if isinstance(question, Program):
        changes |= {"ordinary": question.ordinary[:1], "edges": []}
    if hasattr(question, "rubric"):
        changes["rubric"] = [(sum(marks for marks, _ in question.rubric), "Another rubric.")]
    return replace(question, **changes)


@pytest.mark.parametrize("number", SETS)
def test_the_students_copy_does_not_depend_on_the_answers(number):
    pytest.importorskip("nbgrader")
    questions = questions_of(number)
    ours = notebook(number, "", questions)
    other = notebook(number, "", list(map(with_other_secrets, questions)))
    assert ours != other and SEED not in nbformat.writes(ours)
    copy = students_copy(ours)
    assert copy == students_copy(other)
    code = "\n".join(cell.source for cell in copy.cells if cell.cell_type == "code")
    assert code.count("def ") == 2 and not re.search(r"^\s+return\b", code, re.M)


def test_the_command_repeats_itself_and_replaces_nothing(tmp_path, capsys):
    first, second = (tmp_path / name / "source/ps5/ps5.ipynb" for name in "ab")
    for folder in "aab":
        main([str(tmp_path / folder), "--seed", SEED, "--sets", "5"])
    assert first.read_bytes() == second.read_bytes()
    assert (tmp_path / "a/.gitignore").read_text().endswith("\n*\n")
    with pytest.raises(SystemExit, match="1"):
        main([str(tmp_path / "a"), "--seed", SEED.upper(), "--sets", "4", "5"])
    assert "another seed" in capsys.readouterr().err
    assert first.read_bytes() == second.read_bytes() and not (tmp_path / "a/source/ps4").exists()


def test_a_seed_that_could_be_guessed_is_refused(tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main([str(tmp_path / "course"), "--seed", "2027"])
    assert "at least 16" in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_a_route_offers_a_set_once_its_whole_part_is_taught():
    assert len(syllabus.parts()) == len(SETS)
    route = [[1, 2], [3, 8], [4, 5, 6, 7, 9, 10, 11], [17]]
    assert syllabus.sets_ready(route) == [[], [1], [2, 3], []]


def exercises():
    """For each exercise of the chapters, whether it calls ``check`` before its solution."""
    found = {}
    for path in sorted((ROOT / "book").glob("[0-9]*.ipynb")):
        label = None
        for cell in json.loads(path.read_bytes())["cells"]:
            source = "".join(cell["source"])
            if cell["cell_type"] == "code":
                if label and re.search(r'\bcheck\(\s*"', source):
                    found[label] = True
                continue
            for match in re.finditer(r"\{exercise\}.*\n:label: (\S+)|\{solution-start\}", source):
                if label := match[1]:
                    found[label] = False
    return found


def test_at_least_half_of_the_exercises_give_automatic_feedback():
    checked = exercises()
    assert checked["ch01-ex-trace"] and checked["ch01-ex-merge"] and not checked["ch01-ex-both"]
    assert 2 * sum(checked.values()) >= len(checked), f"{sum(checked.values())} of {len(checked)}"


def submission(released, source, student):
    """A student's copy, filled in."""
    book, solutions = deepcopy(released), {cell.id: cell.source for cell in source.cells}
    for cell in book.cells:
        if cell.id.endswith("-answers") and student != "blank":
            cell.source = solutions[cell.id]
            function = re.match(r"def (\w+)", cell.source)
            if student == "wrong" and function:
                cell.source += f"\n{function[1]} = lambda *_, f={function[1]}: np.add(f(*_), 1)"
            elif student == "wrong":
                names = set(re.findall(r"^(\w+) = ", cell.source, re.M))
                cell.source += "".join(f"\n{name} *= 2" for name in names)
            elif student == "endless" and cell.id == "q4-answers":
                cell.source += f"\ndef {function[1]}(*_):\n    while True:\n        pass"
            elif student == "right" and cell.id == "q4-answers":  # it warns of log 0
                cell.source += (
                    f"\n{function[1]} = lambda *_, f={function[1]}: (np.log(0), f(*_))[1]"
                )
    if student == "wrong":  # deleting a test must not win its marks
        book.cells = [cell for cell in book.cells if cell.id != "q5-edges"]
    return book


@pytest.mark.slow
def test_the_whole_round(tmp_path, monkeypatch):
    """Follow the instructors' page: generate, release, mark, mark again, and read the marks."""
    api = pytest.importorskip("nbgrader.api")
    # The page activates the environment, which nbgrader needs in order to find alembic.
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    course, exchange = tmp_path / "course", tmp_path / "exchange"
    page = (ROOT / "book/reference/instructors.md").read_text("utf-8")

    def run(command, *more):
        assert command in page
        arguments = [sys.executable, "-m", *shlex.split(command), *more]
        done = subprocess.run(arguments, cwd=course, capture_output=True, text=True, timeout=600)
        assert done.returncode == 0, done.stderr

    def exported():
        run("nbgrader export")
        with (course / "grades.csv").open() as file:
            return {(line["student_id"], line["assignment"]): line for line in csv.DictReader(file)}

    main([str(course), "--seed", SEED])
    run('nbgrader generate_assignment "ps*"')
    exchange.mkdir()
    run("nbgrader release_assignment", "ps1", f"--Exchange.root={exchange}")
    handed_out = (exchange / "trees/outbound/ps1/ps1.ipynb").read_bytes()
    assert handed_out == (course / "release/ps1/ps1.ipynb").read_bytes()

    sets = [f"ps{number}" for number in SETS]
    work = [*product(["right"], sets), *product(["wrong", "blank", "endless"], ["ps1"])]
    for student, name in work:
        (path,) = (course / "release" / name).iterdir()
        released = nbformat.read(path, 4)
        source = nbformat.read(course / "source" / name / path.name, 4)
        assert not re.search(f"BEGIN|{SEED}", path.read_text("utf-8"))
        for cell, bare in zip(released.cells, students_copy(deepcopy(source)).cells, strict=True):
            assert cell.source == bare.source
            if "nbgrader" in cell.metadata:  # a checksum of the hidden test would give it away
                assert cell.metadata.nbgrader.checksum == api.utils.compute_checksum(cell)
        (folder := course / "submitted" / student / name).mkdir(parents=True)
        nbformat.write(submission(released, source, student), folder / path.name)

    run("nbgrader autograde", "ps1", "--student=endless", "--Execute.timeout=4")
    run("nbgrader autograde", "ps*")
    with api.Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        proof = gradebook.find_grade("q6-written", "ps1", "ps1", "right")
        assert proof.needs_manual_grade
        proof.manual_score = 15
        gradebook.db.commit()
    assert "Cauchy–Schwarz with" in (course / "autograded/right/ps1/ps1.ipynb").read_text("utf-8")
    lines = exported()
    marks = {key: float(lines[key]["score"]) for key in work}
    first = {"right": 70 + 15, "wrong": 0, "blank": 0, "endless": 70 - 14}
    assert marks == {(s, name): first[s] if name == "ps1" else 70 for s, name in work}
    assert {float(line["max_score"]) for line in lines.values()} == {100}

    # A student hands in again, with a right answer to every question.
    again = course / "submitted/blank/ps1/ps1.ipynb"
    again.write_bytes((course / "submitted/right/ps1/ps1.ipynb").read_bytes())
    run("nbgrader autograde ps1 --force --student", "blank")
    lines = exported()
    assert [float(lines[student, "ps1"]["score"]) for student in ("blank", "right")] == [70, 85]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A course in which set 1 has been handed out."""
    pytest.importorskip("nbgrader")
    folder = tmp_path_factory.mktemp("course")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
        main([str(folder), "--seed", SEED, "--sets", "1"])
        subprocess.run(["nbgrader", "generate_assignment", "ps1"], cwd=folder, check=True)
        yield folder


NONE_WAITING = """jupyterapp.shell.currentWidget.content.widgets.every(
    cell => cell.model.executionState != "running"
)"""


@pytest.mark.site
def test_run_all_carries_on_past_blank_and_broken_answers(course, tmp_path):
    from helpers.lab import notebook_tab, run_all

    path = shutil.copytree(course / "release/ps1", tmp_path / "ps1") / "ps1.ipynb"
    book = nbformat.read(path, 4)
    cells = {cell.id: cell for cell in book.cells}
    cells["q2-answers"].source = "root_cost = (1 +"
    nbformat.write(book, path)
    with notebook_tab(LAB, path.parent, path.name, height=600) as tab:
        run_all(tab)
        tab.wait_for_function(NONE_WAITING, polling=500)
        ran = tab.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
    code = {cell["id"]: cell for cell in ran if cell["cell_type"] == "code"}
    assert [name for name, cell in code.items() if not cell["execution_count"]] == []
    assert code["q2-answers"]["outputs"][0]["ename"] == "SyntaxError"
    assert code["q4-ordinary"]["outputs"][0]["evalue"].startswith("Write the function")
    assert code["q7-lead"]["outputs"][0]["evalue"] == "Give a number."


GAPS = """cells => cells.map(cell => {
    const entry = document.createRange();
    entry.selectNodeContents(cell);
    entry.setStart(cell.firstChild, cell.textContent.search(/\\S/));
    const before = cell.previousElementSibling.getBoundingClientRect();
    return entry.getBoundingClientRect().left - before.right;
})"""


@pytest.mark.site
def test_formgrader_keeps_the_columns_of_a_table_apart(course):
    from browser import chromium
    from helpers.lab import PATIENCE, server
    from nbgrader.api import Gradebook

    shutil.copytree(course / "release/ps1", course / "submitted/blank/ps1")
    subprocess.run(["nbgrader", "autograde", "ps1"], cwd=course, check=True)
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        marked = gradebook.find_submission_notebook("ps1", "ps1", "blank").id
    with server(LAB, course) as (address, token), chromium() as browser:
        tab = browser.new_page()
        tab.goto(f"{address}formgrader/submissions/{marked}/?token={token}", timeout=PATIENCE)
        gaps = tab.locator(".rendered_html tr > * + *").evaluate_all(GAPS)
    assert min(gaps) >= 12  # pixels

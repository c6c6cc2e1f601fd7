"""Prints the fixed cases that the report's statistics are tested against, as scipy and statsmodels work them out."""

import json
import random

import numpy as np
import statsmodels.api as sm
from scipy.stats import norm
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

Clusters = list[list[float]]


def mean_and_variance(clusters: Clusters, is_corrected: bool) -> tuple[float, float]:
    values = [value for cluster in clusters for value in cluster]
    groups = np.array([number for number, cluster in enumerate(clusters) for _ in cluster])
    options = {"groups": groups, "use_correction": is_corrected}
    fit = sm.OLS(values, np.ones(len(values))).fit(cov_type="cluster", cov_kwds=options)
    return float(fit.params[0]), float(fit.bse[0] ** 2)


def interval(clusters: Clusters) -> list[float]:
    count = sum(map(len, clusters))
    if count == len(clusters) and all(cluster[0] in (0, 1) for cluster in clusters):
        return list(proportion_confint(sum(map(sum, clusters)), count, method="wilson"))
    mean, variance = mean_and_variance(clusters, is_corrected=True)
    size = mean * (1 - mean) / variance * count / (count - 1)
    return list(proportion_confint(mean * size, size, method="wilson"))


def difference(clusters: Clusters) -> dict[str, object]:
    sums = [sum(cluster) for cluster in clusters]
    if all(len(cluster) == 1 for cluster in clusters):
        p = mcnemar([[0, sums.count(1)], [sums.count(-1), 0]], exact=False, correction=False).pvalue
    else:
        p = 2 * norm.sf(abs(sum(sums)) / np.linalg.norm(sums))
    centre, variance = mean_and_variance([*clusters, [1], [-1]], is_corrected=False)
    return {"clusters": clusters, "p": p, "interval": norm.interval(0.95, centre, variance**0.5)}


def main() -> None:
    dice = random.Random(1)
    scores: list[Clusters] = [[[float(at < right)] for at in range(n)] for right, n in [(0, 9), (7, 20), (30, 30)]]
    scores.append([[float(dice.random() < ease) for _ in range(4)] for ease in [0.05, 0.9, 0.95] * 6])
    scores.append([[round(dice.random(), 2)] for _ in range(15)])
    differences: list[Clusters] = [[[1.0]] * 12 + [[-1.0]] * 4 + [[0.0]] * 14, [[-1.0]] * 3 + [[0.0]] * 7]
    differences.append([[dice.choice([1.0, 0.5, 0.0, -1.0]) for _ in range(1 + at % 3)] for at in range(20)])
    p_values = [0.04, 0.001, 0.3, 0.012, 0.011, 0.9]
    cases = {
        "intervals": [{"clusters": clusters, "interval": interval(clusters)} for clusters in scores],
        "differences": [difference(clusters) for clusters in differences],
        "holm": [p_values, list(multipletests(p_values, method="holm")[1])],
    }
    print(json.dumps(cases))


if __name__ == "__main__":
    main()

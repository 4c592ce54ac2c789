"""Runs the comparisons on the host. Start it with tests/peers/run."""

from functools import partial

import algebra
import alternating
import factorization
import large
import lists
import pages
import rows
from harness import Places

GROUPS = {
    "sgd-small": factorization.small_rates,
    "sgd-large": factorization.large_rates,
    "accuracy": factorization.time_to_accuracy,
    "file": factorization.file_to_model,
    "als": alternating.beside_myfm,
    "als-large": alternating.ten_million,
    "implicit": alternating.beside_implicit,
    "knn": alternating.item_neighbours,
    "cosine": algebra.cosines,
    "pca": algebra.components,
    "top": lists.top_ten,
    "all": lists.everyone,
    "replay": lists.replay,
    "report": pages.reports,
    "index": partial(large.searches, sizes=(17_632, 100_000)),
    "index-million": partial(large.searches, sizes=(1_000_000,)),
}


def main() -> None:
    parser = rows.parser("tests/peers/run")
    parser.add_argument("--only", choices=GROUPS, action="append", help="run only this group")
    arguments = parser.parse_args()
    places = Places.around(arguments.target)
    results = (row for name in arguments.only or GROUPS for row in GROUPS[name](places))
    rows.show(results, arguments.json)


if __name__ == "__main__":
    main()

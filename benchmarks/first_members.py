"""Run score_crawl.py with the options given, and also report the precision of the first 20 members after the seeds."""

import sys
from statistics import mean

from measuring import PROVING

FIRST = 20


def main() -> None:
    sys.path.insert(0, str(PROVING))
    import score_crawl

    crawl, precisions = score_crawl.crawl, []

    def ranked_crawl(web, case, *options):
        # The score keeps only the set of members, but looks each one up in the order of community.csv.
        ranked, node = [], web.node
        web.node = lambda site: ranked.append(node(site)) or ranked[-1]
        result = crawl(web, case, *options)
        first = [member for member in ranked if member not in case.seeds][:FIRST]
        precisions.append(sum(member in case.group for member in first) / max(len(first), 1))
        return result

    score_crawl.crawl = ranked_crawl
    try:
        score_crawl.main()
    finally:
        if precisions:
            print(f"precision of the first {FIRST} members {mean(precisions):.3f}")


if __name__ == "__main__":
    main()

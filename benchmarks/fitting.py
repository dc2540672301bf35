"""Log loss on held-out later reviews, for FSRS fitted to a review log and for its defaults.

The log is a CSV file with card_id, review_time and review_rating, such as `studykit export --to reviews`
writes. Times are ISO 8601, or milliseconds since 1970.
"""

import argparse
import time
from datetime import UTC, datetime
from pathlib import Path

from studykit.sheets import read_sheet
from studykit.study.days import study_day
from studykit.study.fitting import fit

COLUMNS = ("card_id", "review_time", "review_rating")


def moment(text: str) -> datetime:
    return datetime.fromtimestamp(int(text) / 1000, UTC) if text.isdecimal() else datetime.fromisoformat(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path)
    parser.add_argument("--day-start", type=int, default=4, help="the hour, in the log's time zone")
    parser.add_argument("--quick", action="store_true", help="only the whole log, not its beginnings too")
    arguments = parser.parse_args()
    sheet = read_sheet(arguments.log, expect=COLUMNS)
    rows = zip(*([text for _, text in sheet.cells(name)] for name in COLUMNS), strict=True)
    log = sorted((moment(when), int(card), int(rating)) for card, when, rating in rows if int(rating))
    print("| Reviews | Fitted on | Held out | Defaults | Fitted | Lower by | Adopted | CPU |")
    print("|--:|--:|--:|--:|--:|--:|---|--:|")
    for share in (1,) if arguments.quick else (1, 0.5, 0.25, 0.1):
        part = sorted(log[: round(len(log) * share)], key=lambda review: review[1])
        started = time.process_time()
        found = fit([(card, study_day(when, arguments.day_start), grade) for when, card, grade in part])
        losses = f"{found.default_loss:.4f} | {found.loss:.4f} | {1 - found.loss / found.default_loss:.1%}"
        counts = f"{len(part):,} | {found.trained:,} | {found.held_out:,}"
        print(
            f"| {counts} | {losses} | {'yes' if found.better else 'no'} | {time.process_time() - started:.2f} s |"
        )


if __name__ == "__main__":
    main()

"""`em-explorer segment FILE`: what the Segments page gives, with no browser."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path

from tqdm import tqdm

import em_core as em
from em_core.data import WEIGHTY_FINDINGS, Contents, ReadOptions, is_workbook, mapped_file, own_dataset, read_file
from em_core.progress import Progress, portion
from em_core.segments import DESCRIBE_ONLY, LEFT_OUT, describe
from em_core.wording import counted, percent, quoted
from em_core.writing import exported, write_file
from em_explorer.pictures.report import report

BAR = "{percentage:3.0f}% {bar:24} {elapsed} {desc}"


def segment(arguments: list[str]) -> None:
    asked = _parser().parse_args(arguments)
    if not asked.out.is_dir():
        raise em.InputError(f"There is no folder {quoted(asked.out, 200)}.")
    with tqdm(total=1.0, bar_format=BAR, leave=False) as bar:

        def progress(share: float, stage: str) -> None:
            bar.set_description_str(stage, refresh=False)
            bar.update(max(share - bar.n, 0))

        lines = _segment(asked, progress)
    print(*lines, sep="\n")


def _parser() -> ArgumentParser:
    about = "Find the segments of a table. Write its rows with their segments, and a report."
    parser = ArgumentParser("em-explorer segment", description=about)
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--k", type=int, help="the number of segments (default: found from the data)")
    parser.add_argument("--out", type=Path, default=Path(), metavar="FOLDER", help="where to write (default: here)")
    parser.add_argument("--format", choices=("csv", "xlsx"), help="of the rows (default: xlsx for a workbook)")
    for name, meaning in ("--leave-out", "ignore"), ("--describe-only", "describe but do not model"):
        parser.add_argument(name, action="append", default=[], metavar="COLUMN", help=f"{meaning} this column")
    parser.add_argument("--seed", type=int, default=0)
    reading = parser.add_argument_group("how to read the file, where it is not understood")
    for name in "--sheet", "--encoding", "--decimal":
        reading.add_argument(name)
    reading.add_argument("--separator", type=lambda mark: mark.replace(r"\t", "\t"))
    reading.add_argument("--header", type=int, metavar="ROW", help="the row of names, from 1, or 0 for none")
    reading.add_argument("--totals", choices=("drop", "keep"))
    for name in "--day-first", "--year-first":
        reading.add_argument(name, type=json.loads, choices=(True, False), metavar="{true,false}")
    return parser


def _segment(asked: Namespace, progress: Progress) -> list[str]:
    """Gives what is to be printed."""
    content = bytes(mapped_file(asked.file))
    contents = _read(content, asked, portion(progress, 0.0, 0.1))
    dataset = own_dataset(asked.file.name, contents)
    if not em.is_compiled():
        progress(0.1, "compiling, which is needed only once")
        em.warm_up(portion(progress, 0.1, 0.3, "compiling, which is needed only once"))
    table = contents.values.drop(columns=dataset.weight_column or [])
    treat = dict.fromkeys(asked.describe_only, DESCRIBE_ONLY) | dict.fromkeys(asked.leave_out, LEFT_OUT)
    searching = portion(progress, 0.1, 0.6)
    found = em.find_segments(table, asked.k, treat, seed=asked.seed, weights=dataset.weights, progress=searching)

    kind, scores = asked.format or ("xlsx" if is_workbook(content) else "csv"), found.score(contents.values)
    rows, memo = (asked.out / f"{asked.file.stem}-{end}" for end in (f"segments.{kind}", "report.html"))
    write_file(rows, exported(contents, scores, kind, progress=portion(progress, 0.6, 0.75, "writing the rows")))
    writing = portion(progress, 0.75, 1.0, "writing the report")
    report(found, table, asked.file.name, [*map(str, contents.findings)], writing).save(memo)

    profiles = em.profile(found)
    segments = zip(found.names, profiles.values[0], describe(profiles), strict=True)
    return [
        str(found.verdict),
        *(f"- {name} ({percent(share)}): {sentence}" for name, share, sentence in segments),
        *(str(finding) for finding in contents.findings if finding.kind in WEIGHTY_FINDINGS),
        *map(str, found.findings),
        f"Wrote {counted(len(table), 'row')} to {rows}, and the report to {memo}.",
    ]


def _read(content: bytes, asked: Namespace, progress: Progress) -> Contents:
    options = {field.name: getattr(asked, field.name) for field in fields(ReadOptions) if field.name in asked}
    try:
        return read_file(content, ReadOptions(**options), progress).contents
    except em.AmbiguousInput as open_question:
        flag = f"--{open_question.option.replace('_', '-')}"
        ways = [f"{flag} {json.dumps(value)} ({words})" for words, value in open_question.answers.items()]
        raise em.InputError(f"{open_question.question} Add {' or '.join(ways)}.") from None

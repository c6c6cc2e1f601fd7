"""Workbooks and Parquet as other programs write and read them."""

import datetime
import decimal
import json
import uuid
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from odf import opendocument, table, text

DAY, TIME = datetime.date(2026, 3, 1), datetime.datetime(2026, 3, 1, 9, 30)
VISITS = pa.list_(pa.struct({"at": pa.timestamp("ns"), "for": pa.duration("s")}))
FRAME = pd.DataFrame(
    {"text": ["café", "b\nc"], "count": [3, 4], "share": [0.1, 2.5], "ok": [True, False], "at": [TIME, TIME]}
)


@pytest.fixture
def run(command, upstream):
    upstream.shout()
    return lambda table, *flags, output="out.jsonl": command(
        "run", table, "--prompt", "<{{ text }}>", "-o", output, *flags
    )


def rows_of(ran, *columns):
    assert ran.returncode == 0, ran.stderr
    rows = [json.loads(line) for line in Path("out.jsonl").read_text().splitlines()]
    return [[row[column] for column in columns] for row in rows]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize("name", ["in.xlsx", "in.ods", "in.parquet", "no extension"])
def test_each_format_gives_the_same_rows(run, name):
    FRAME.to_excel(name, index=False) if name.endswith(("xlsx", "ods")) else FRAME.to_parquet(name)
    assert rows_of(run(name), *FRAME, "answer") == [
        ["café", 3, 0.1, True, "2026-03-01 09:30:00", "CAFÉ"],
        ["b\nc", 4, 2.5, False, "2026-03-01 09:30:00", "B\nC"],
    ]


def test_a_sheet_is_read_as_people_lay_it_out_and_see_it(run):
    tickets = [
        [None, "Tickets of March"],
        [],
        [None, "Team", "Text", "Value"],
        [None, "billing", "a", 0.15],
        [None, None, "b", 123],
        [],
        [None, "other", "c", 0.1 + 0.2],
        [None, "other", "d", DAY],
        [None, "other", "e", datetime.time(9, 30)],
        [None, "other", "f", "#N/A"],
        [None, "Total", None, 9],
    ]
    book = workbook(Cover=[["Read me"]], Old=[["text"], ["hidden"]], March=tickets)
    book["Old"].sheet_state = "hidden"
    sheet = book["March"]
    sheet.merge_cells("B4:B5")
    sheet["D4"].number_format, sheet["D5"].number_format = "0%", "00000"
    sheet["XFD1048576"].number_format = "0.0"
    book.save("in.xlsx")

    ran = run("in.xlsx")
    values = ["15%", "00123", 0.3, "2026-03-01", "09:30:00", "#N/A"]
    assert rows_of(ran, "Team", "Value") == list(map(list, zip(["billing"] * 2 + ["other"] * 4, values, strict=True)))
    assert 'sheet "March", row 11 is skipped' in ran.stderr


def write_ods(name, **sheets):
    document = opendocument.OpenDocumentSpreadsheet()
    for title, rows in sheets.items():
        sheet = table.Table(name=title)
        for repeats, cells in rows:
            row = table.TableRow(numberrowsrepeated=repeats)
            for shown, attributes in cells:
                cell = table.CoveredTableCell() if attributes is None else table.TableCell(**attributes)
                if shown is not None:
                    cell.addElement(text.P(text=shown))
                row.addElement(cell)
            sheet.addElement(row)
        document.spreadsheet.addElement(sheet)
    document.save(name)


def test_an_opendocument_sheet_is_read_as_it_is_shown(run):
    word, share = {"valuetype": "string"}, {"valuetype": "percentage", "value": 0.15}
    header = (1, [(name, word) for name in ["text", "x", "y"]])
    rows = [
        (1, [("a", {**word, "numberrowsspanned": 2}), ("15%", share), ("-4", {"valuetype": "float", "value": -4})]),
        (1, [(None, None), ("00123", {"valuetype": "float", "value": 123}), ("", {"formula": 'of:=""'})]),
        (3, [(None, {})]),
        (2, [("b", word), ("15%", {**share, "numbercolumnsrepeated": 2})]),
        (1, [("c", word), ("0.15", {"valuetype": "float", "value": 0.15})]),
    ]
    write_ods("in.ods", Cover=[(9, [("15%", {**share, "numbercolumnsrepeated": 3})])], S=[header, *rows])
    assert rows_of(run("in.ods"), "text", "x", "y") == [
        ["a", "15%", -4],
        ["a", "00123", None],
        *[["b", "15%", "15%"]] * 2,
        ["c", 0.15, None],
    ]
    write_ods("formula.ods", S=[header, (1, [("a", word), (None, {"formula": "of:=1+1"})])])
    assert "row 2: a formula has never been calculated" in run("formula.ods").stderr


def test_another_sheet_is_mentioned_and_can_be_named(run, command):
    workbook(One=[["text"], ["a"]], Two=[["text", "answer"], ["b", "B"]]).save("in.xlsx")
    ran = run("in.xlsx")
    assert rows_of(ran, "text") == [["a"]] and "--sheet Two" in ran.stderr
    assert rows_of(run("in.xlsx", "--sheet", "two"), "text") == [["b"]]
    assert "its sheets are One, Two" in run("in.xlsx", "--sheet", "Three").stderr
    evaluated = command("eval", "in.xlsx", "--sheet", "Two", "--prompt", "<{{ text }}>", "--out", "run.db", "--json")
    assert json.loads(evaluated.stdout)["results"][0]["correct"] == 1


def test_what_cannot_be_read_is_refused_with_its_cure(run):
    workbook(S=[["text", "double"], ["a", "=1+1"]]).save("formula.xlsx")
    workbook(S=[["Title"], ["id", "body"], [1, "a"]]).save("columns.xlsx")
    wide = workbook(S=[["text"], ["a"]])
    wide["S"]["XFD1048576"] = "stray"
    wide.save("wide.xlsx")
    FRAME.to_parquet("whole.parquet")
    for name in ["formula.xlsx", "whole.parquet"]:
        Path(f"cut-{name}").write_bytes(Path(name).read_bytes()[:900])
    with zipfile.ZipFile("other.zip", "w") as archive:
        archive.writestr("a.csv", "text\na")
    for name, cure in [
        ("formula.xlsx", 'sheet "S", row 2: a formula has never been calculated'),
        ("columns.xlsx", "the columns found are id, body"),
        ("wide.xlsx", "1000 columns"),
        ("cut-formula.xlsx", "damaged"),
        ("cut-whole.parquet", "damaged"),
        ("other.zip", "save it as .xlsx"),
    ]:
        ran = run(name)
        assert ran.returncode == 2 and name in ran.stderr and cure in ran.stderr, ran.stderr


@pytest.mark.parametrize("compression", ["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
def test_parquets_types_keep_their_meaning(run, compression):
    columns = {
        "text": (pa.array(["a"]).dictionary_encode(), "a"),
        "nanos": (pa.array([TIME], pa.timestamp("ns")), "2026-03-01 09:30:00"),
        "zoned": (pa.array([TIME], pa.timestamp("us", "UTC")), "2026-03-01 09:30:00 UTC"),
        "day": (pa.array([DAY]), "2026-03-01"),
        "clock": (pa.array([TIME.time()]), "09:30:00"),
        "single": (pa.array([0.1], pa.float32()), 0.1),
        "money": (pa.array([decimal.Decimal("-0.05")]), -0.05),
        "whole": (pa.array([decimal.Decimal("120")]), 120),
        "big": (pa.array([2**64 - 1], pa.uint64()), 2**64 - 1),
        "uuid": (pa.array([uuid.UUID(int=1).bytes], pa.uuid()), str(uuid.UUID(int=1))),
        "gap": (pa.array([None]), None),
        "waited": (pa.array([datetime.timedelta(days=1, seconds=90.5)], pa.duration("ns")), "24:01:30.5"),
        "visits": (
            pa.array([[{"at": TIME, "for": datetime.timedelta(minutes=-5)}]], VISITS),
            [{"at": "2026-03-01 09:30:00", "for": "-00:05:00"}],
        ),
        "laps": (pa.array([[("a", 1500)]], pa.map_(pa.string(), pa.duration("ms"))), {"a": "00:00:01.5"}),
        "nested": (pa.array([{"tags": ["x", "y"]}]), {"tags": ["x", "y"]}),
    }
    pq.write_table(
        pa.table({name: array for name, (array, _) in columns.items()}), "in.parquet", compression=compression
    )
    assert rows_of(run("in.parquet"), *columns) == [[expected for _, expected in columns.values()]]


@pytest.mark.parametrize("output", ["out.xlsx", "out.parquet"])
def test_output_has_the_inputs_types(run, output):
    FRAME.to_parquet("in.parquet")
    assert run("in.parquet", output=output).returncode == 0
    written = pd.read_excel(output) if output.endswith("xlsx") else pd.read_parquet(output)
    pd.testing.assert_frame_equal(written[list(FRAME)], FRAME)
    assert list(written["answer"]) == ["CAFÉ", "B\nC"]

    Path(f"{output}.db").unlink()
    assert run("in.parquet", output=output).returncode == 0
    assert "the table itself" in run(output, output=output).stderr


def test_no_text_becomes_a_formula_and_no_code_a_number(run, upstream):
    Path("in.csv").write_text(f"text,zip,id,long\n=1+1,01234,7,12345678901234567890\n{'x' * 40_000},90210,8,1\n")
    ran = run("in.csv", "--run-file", "run.db", output="out.xlsx")
    first, second = openpyxl.load_workbook("out.xlsx").active.iter_rows(min_row=2, max_col=5)
    assert [cell.value for cell in first] == ["=1+1", "01234", 7, "12345678901234567890", "=1+1"]
    assert [cell.data_type for cell in first] == ["s", "s", "n", "s", "s"]
    assert second[4].value.endswith("X [cut]") and "for 2 of the texts" in ran.stderr

    assert run("in.csv", "--run-file", "run.db", output="out.parquet").returncode == 0
    assert pq.read_table("out.parquet").to_pydict()["answer"][1] == "X" * 40_000 and len(upstream.received) == 2


def test_only_formats_that_change_a_numbers_meaning_count(run):
    shown = [
        (0.15, "0 %", "15%"),
        (0.15, "0.##%", "15%"),
        (15, '0"%"', 15),
        (12345678, "000\\-00\\-0000", "012-34-5678"),
        (1234.5, "#,##0.00", 1234.5),
    ]
    book = workbook(S=[["text"], *([value] for value, _, _ in shown)])
    for [cell], (_, code, _) in zip(book["S"]["A2:A6"], shown, strict=True):
        cell.number_format = code
    book.save("in.xlsx")
    assert rows_of(run("in.xlsx"), "text") == [[expected] for _, _, expected in shown]

    assert run("in.xlsx", output="out.xlsx").returncode == 0
    share = openpyxl.load_workbook("out.xlsx").active["A2"]
    assert (share.value, share.number_format) == (0.15, "0%")


def test_a_last_row_with_one_of_the_prompts_cells_is_no_remark(command):
    workbook(S=[["title", "text"], ["a", "b"], ["Cannot log in"], ["Total", 2]]).save("in.xlsx")
    ran = command("run", "in.xlsx", "--prompt", "{{ title }} {{ text }}", "-o", "out.jsonl")
    assert rows_of(ran, "title") == [["a"], ["Cannot log in"]] and ran.stderr.count("is skipped") == 1

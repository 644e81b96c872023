"""Reading and filling in each system's sheet."""

import pytest

from autograder.errors import CourseError
from autograder.grading.grades import Mark, StudentGrade
from autograder.grading.result import Result
from autograder.lms import sample
from autograder.lms.fill import fill
from autograder.lms.outputs import plain_csv
from autograder.lms.record import Record, Student
from autograder.lms.sheet import number, parse, read_sheet
from autograder.reports.attention import Kind

KEYS = {"canvas": "400{}", "moodle": "700{}", "blackboard": "sample{}"}


def scoring(points, maximum=10):
    return StudentGrade(Result(), {"test": Mark(points, maximum)})


def filled(data, system, grades, column="", overwrite=False, written=None):
    """Fill in a sheet for students 1, 2, ..., and return its bytes and the notices."""
    sheet = parse(data, "cost", column)
    grades = {str(n): student_grade for n, student_grade in enumerate(grades, 1)}
    students = {n: Student(n, keys=[[sheet.system, KEYS[system].format(n)]]) for n in grades}
    record = Record(students, written=written or {})
    _, notices = fill(sheet, record, grades, set(grades), overwrite)
    return bytes(sheet.table), [(notice.kind, notice.who) for notice in notices]


def semicolons(text):
    return text.replace(",", ";").replace(".00", ",00").replace(".50", ",50")


FORMS = {
    "as exported": str.encode,
    "BOM": lambda text: text.lstrip("\ufeff").encode("utf-8-sig"),
    "UTF-16 with tabs": lambda text: text.lstrip("\ufeff").replace(",", "\t").encode("utf-16"),
    "UTF-16, big end first": lambda text: ("\ufeff" + text.lstrip("\ufeff")).encode("utf-16-be"),
    "Windows-1252": lambda text: text.lstrip("\ufeff").replace("Sample", "Sämple").encode("cp1252"),
    "title row": lambda text: ("Grades, spring term\n\n" + text.lstrip("\ufeff")).encode(),
    "empty rows": lambda text: text.replace("\n", "\n,,,,,,\n\r\n").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "old Mac line ends": lambda text: text.replace("\r\n", "\n").replace("\n", "\r").encode(),
    "quotes and a line break": lambda text: text.replace('"Sample', '"A ""b"",\nSample').encode(),
    "semicolons": lambda text: text.replace(",", ";").encode(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("system", KEYS)
def test_only_the_grades_change(system, form):
    before, after = (
        FORMS[form](sample.sheet(system, cells))
        for cells in (["", "", "3"], ["20.00", "8.50", "3"])
    )
    assert filled(before, system, [scoring(10), scoring(4.25)])[0] == after


@pytest.mark.parametrize("system", KEYS)
def test_decimal_commas(system):
    before, after = (
        semicolons(sample.sheet(system, [cell, "3.50"])).encode() for cell in ("", "8.50")
    )
    assert filled(before, system, [scoring(4.25)])[0] == after


def test_a_decimal_comma_is_quoted_between_commas():
    text = sample.sheet("canvas", ["{}"]).replace("20.00", '"20,00"')
    data, _ = filled(text.format("").encode(), "canvas", [scoring(4.25)])
    assert data.decode() == text.format('"8,50"')


TRANSLATED = [
    (
        "moodle",
        "ID;Vollständiger Name;E-Mail-Adresse;Status;Bewertung;Bestwertung;Änderbar\n"
        "Teilnehmer/in7001;Sample 1;sample1@example.org;Abgegeben;{};20,00;Ja\n",
    ),
    (
        "moodle",
        "Identifiant;Nom complet;Numéro;Statut;Note;Note maximale\n"
        "Participant7001;Sample 1;17;Remis;{};20,00\nParticipant7002;Sample 2;18;-;20,00;20,00\n",
    ),
    ("moodle", "Identificador;Estado;Calificación;Máxima\nParticipante 7001;Enviado;{};20,00\n"),
    (
        "canvas",
        "Estudiante;Identificación;Sección;Tarea 1: cost (5501)\n"
        "Puntos posibles;;;20,00\nSample, 1;4001;A;{}\n",
    ),
    ("canvas", "LastName;FirstName;ID;cost (1)\nPoints Possible;;;20,00\nSample;1;4001.0;{}\n"),
    (
        "blackboard",
        "Nachname;Vorname;Benutzer;Cost [Punkte: 20,0 Ergebnis] |8;X\nS;1;Sample1;{};1,5",
    ),
]


@pytest.mark.parametrize(("system", "text"), TRANSLATED)
def test_other_headers(system, text):
    data, _ = filled(text.format("").encode(), system, [scoring(4.25)])
    assert data.decode() == text.format("8,50")


def test_a_row_that_stops_short_is_filled():
    text = "Student,ID,Section,cost (1)\nPoints Possible,,,20\nSample,4001"
    assert filled(text.encode(), "canvas", [scoring(10)])[0].decode() == text + ",,20.00"


def test_who_is_left_as_they_were():
    cells = ["EX", "7", "", "Needs Grading", "5.5", "13", "A-", ""]
    unread = StudentGrade(Result(not_graded="it is empty"))
    grades = [scoring(10), unread, unread, *[scoring(10)] * 4]
    data = sample.sheet("canvas", cells).encode()
    after, notices = filled(data, "canvas", grades, written={"5": [5.5]})
    assert after.decode() == sample.sheet("canvas", [*cells[:3], "20.00", "20.00", *cells[5:]])
    assert notices == [
        (Kind.EXCUSED, "1"),
        (Kind.NOT_GRADED, "2"),
        (Kind.KEPT, "6"),
        (Kind.KEPT, "7"),
        (Kind.NOTHING, "Sample, 8"),
    ]
    after, _ = filled(data, "canvas", grades, overwrite=True)
    assert after.decode() == sample.sheet("canvas", [*cells[:3], *["20.00"] * 4, ""])


def test_two_rows_for_one_student_are_both_left():
    data = sample.sheet("canvas", ["", ""]).replace("4002", "4001").encode()
    assert filled(data, "canvas", [scoring(10), scoring(10)]) == (
        data,
        [(Kind.UNMATCHED, "1"), (Kind.UNMATCHED, "2")],
    )


def test_grades_stay_in_range_and_wait_for_every_mark():
    penalised, waiting = scoring(1), scoring(5)
    penalised.late_penalty = 4
    waiting.marks["written"] = Mark(None, 2)
    before, after = (
        sample.sheet("moodle", cells).replace("20.00", "16.666").encode()
        for cells in ([""] * 4, ["16.66", "16.66", "0.00", ""])
    )
    assert filled(before, "moodle", [scoring(10), scoring(14), penalised, waiting])[0] == after


COLUMNS = "Student,ID,Cost quiz (1),Cost function (2),Costume (3)\nPoints Possible,,5,10,15\nS,4001"


@pytest.mark.parametrize("column", ["2", "cost FUNCTION", "Cost function (2)"])
def test_column_can_be_named(column):
    assert parse(COLUMNS.encode(), "cost", column).rows[0].maximum == "10"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (COLUMNS, r'more than one column .* "Cost quiz \(1\)", "Cost function \(2\)"\.'),
        (COLUMNS.replace("Cost ", ""), "no column matches cost. Give --column"),
        (sample.sheet("canvas", [""]).replace("20.00", ""), "no Points Possible"),
        (sample.sheet("canvas", [""]).replace("20.00", "0.00"), "not a number of points above 0"),
        (sample.sheet("canvas", [""]).replace("20.00", "1.000"), "1.000 is ambiguous"),
        (sample.sheet("canvas", [""]).replace('"', ""), "row 4 has more cells"),
        (sample.sheet("moodle", [""]).replace("20.00", "Pass"), 'row 2 is "Pass"'),
        (sample.sheet("blackboard", [""]).replace(" |880011", ""), "no column for any"),
        (sample.sheet("blackboard", [""]).replace("Username", "X"), "no Username column"),
        (sample.sheet("blackboard", []), "no students"),
        ("PK\x03\x04", "a workbook"),
        ("name,mark,comment\nSample,1,good\n", "not a Canvas or Blackboard gradebook"),
        ("", "not a Canvas or Blackboard gradebook"),
    ],
)
def test_a_sheet_that_cannot_be_filled_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "grades.csv").write_bytes(text.encode())
    with pytest.raises(CourseError, match=cause):
        read_sheet(tmp_path / "grades.csv", "cost")


def test_numbers():
    texts = ["8.5", "8,5", "1,000.00", "1.000,00", "10", "nan", "8 of 10", ""]
    assert list(map(number, texts)) == [8.5, 8.5, 1000, 1000, 10, None, None, None]


def test_the_plain_csv_keeps_names_as_text_and_gives_no_zero_for_unread_work():
    grades = {"a": scoring(4.25), "b": StudentGrade(Result(not_graded="it is empty"))}
    text = plain_csv(grades, {"a": "=1+1", "b": "Sample, 2"}, {"a"}).decode("utf-8-sig")
    assert text.splitlines()[1:] == [
        "a,'=1+1,4.25,10,yes,graded",
        'b,"Sample, 2",,,,not graded: it is empty',
    ]

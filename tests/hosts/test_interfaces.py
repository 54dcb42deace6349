import inspect

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ner_tools
from ner_tools.hosts import command_line
from ner_tools.hosts.reference import generated_files
from ner_tools.parameters.catalogue import TOOLS
from ner_tools.parameters.extract import EXTRACT
from ner_tools.parameters.shared import LOCATOR_ARGUMENTS
from ner_tools.parameters.train import TRAIN
from ner_tools.parameters.values import convert

from ..helpers import ROOT, TOWN, read_rows, run_python, write_csv


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.command)
def test_each_function_matches_its_declaration(tool):
    *actual, env, progress = inspect.signature(
        getattr(ner_tools, tool.function)
    ).parameters.values()
    declared = [
        (p.name, inspect.Parameter.empty if p.required else p.default) for p in tool.parameters
    ]
    assert [(each.name, each.default) for each in actual] == declared
    assert (env.name, progress.name) == ("env", "progress")


def test_esris_parameters_come_first_and_in_order():
    train = (
        "in_folder out_model pretrained_model_file address_entity max_epochs model_backbone "
        "batch_size model_arguments learning_rate validation_percentage stop_training "
        "make_trainable text_field prompt"
    )
    extract = (
        "in_folder out_table in_model_definition_file model_arguments batch_size location_zone "
        "in_locator text_field"
    )
    for tool, names in ((TRAIN, train.split()), (EXTRACT, extract.split())):
        assert [each.name for each in tool.parameters[: len(names)]] == names


def test_generated_files_are_current():
    stale = [
        path for path, text in generated_files().items() if (ROOT / path).read_text("utf-8") != text
    ]
    assert not stale, "Run: python -m ner_tools.hosts.reference"


@given(
    st.lists(
        st.tuples(
            st.from_regex(r"[a-z_]+", fullmatch=True),
            st.from_regex(r"\w[\w ;=:/]*\w", fullmatch=True),
        ),
        min_size=1,
    )
)
def test_a_value_table_reads_back_from_its_text(pairs):
    text = ";".join(f"{name} '{value}'" for name, value in pairs)
    assert convert(LOCATOR_ARGUMENTS, text) == convert(LOCATOR_ARGUMENTS, pairs) == pairs


def test_the_three_commands_chain(backbone, tmp_path):
    for command in (
        [
            "train",
            TOWN / "labelled",
            "crime",
            "--address-entity",
            "Address",
            "--model-backbone",
            backbone,
            "--max-epochs",
            12,
            "--no-stop-training",
        ],
        [
            "build-locator",
            TOWN / "streets.geojson",
            "town.locator",
            "--field-map",
            "street street;alias alias",
        ],
        [
            "extract",
            TOWN / "reports",
            "out.gdb/incidents",
            "crime/crime.dlpk",
            "--in-locator",
            "town.locator",
            "--primary-only",
        ],
    ):
        done = run_python(
            "-m", "ner_tools", *command, "--parallel-processing-factor", 1, cwd=tmp_path
        )
        assert (done.returncode, done.stderr) == (0, "")
    rows = read_rows(tmp_path / "out.gdb/incidents")
    assert len(rows) == 24
    assert sum(row["Status"] == "M" for row in rows) > 12


def test_a_mistake_is_one_line_without_a_traceback(tmp_path):
    done = run_python("-m", "ner_tools", "train", "nowhere", "out", cwd=tmp_path)
    assert done.returncode == 1
    assert done.stderr == f"Error: {tmp_path / 'nowhere'} does not exist. Check the path.\n"


def test_a_wrong_parameter_is_named_as_it_is_typed(tmp_path, capsys):
    table = write_csv(tmp_path / "labels.csv", ["Narrative", "Town"], ["In Ely", "Ely"])
    assert command_line.main(["train", str(table), str(tmp_path / "out")]) == 1
    assert "(--text-field): name one of the fields" in capsys.readouterr().err


def test_help_imports_nothing_heavy():
    done = run_python("-X", "importtime", "-m", "ner_tools", "extract", "--help")
    assert "--min-confidence" in done.stdout
    assert "numpy" not in done.stderr

"""What is written out from the tables of fields, or beside them, must agree with them."""

import importlib
from pathlib import Path

import pytest
from scree import _bodies, _descriptions, _words
from scree._fields import TABLES

ROOT = Path(__file__).parents[3]


@pytest.fixture
def generate(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "schema")
    return importlib.import_module("generate")


def test_the_schema_and_the_docs_are_current(generate):
    assert list(generate.stale_files()) == [], "run: cmake --build build --target schema"


def test_an_edited_table_of_keys_is_put_right(generate):
    page = (ROOT / "docs/scene.md").read_text(encoding="utf-8")
    edited = page.replace("| `density` |", "| `densty` |")
    assert edited != page
    assert generate.with_tables(edited) == page


@pytest.mark.parametrize(
    ("hints", "table"),
    [
        (_descriptions.Keyframe, "keyframe"),
        (_descriptions.Sine, "sine"),
        (_descriptions.SpringTarget, "spring_target"),
        (_descriptions.BodyPath, "path"),
        (_descriptions.Motor, "motor"),
        (_descriptions.JointSettings, "joint_settings"),
        (_descriptions.Blast, "blast"),
        (_bodies.BodyFields, "body"),
    ],
)
def test_type_hints_have_every_key(hints, table):
    assert set(hints.__annotations__) == {row.key for row in TABLES[table]} - {"shape"}


def test_type_hints_have_every_word():
    for words, table in (_words.BODY_TYPES, "body"), (_words.JOINT_TYPES, "joint"), (_words.PATH_TYPES, "path"):
        (tag,) = (row for row in TABLES[table] if row.key == "type")
        assert tag.words == {word: value for value, word in enumerate(words)}

"""Writes scene.schema.json and the docs' tables of keys. The build target `schema` runs it."""

from pathlib import Path

from json_schema import schema_text
from key_tables import with_tables

ROOT = Path(__file__).parents[1]


def stale_files() -> dict[Path, str]:
    """Each with the text that it should have."""
    texts = {page: with_tables(page.read_text(encoding="utf-8")) for page in ROOT.glob("docs/*.md")}
    texts[ROOT / "schema/scene.schema.json"] = schema_text()
    return {file: text for file, text in texts.items() if text != file.read_text(encoding="utf-8")}


if __name__ == "__main__":
    for file, text in stale_files().items():
        file.write_text(text, encoding="utf-8")
        print(f"Wrote {file.relative_to(ROOT)}")

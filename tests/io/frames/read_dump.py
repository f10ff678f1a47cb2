"""Prints as JSON what NumPy reads from an .npz file, or from every frame of a dump's folder."""

import json
import sys
import zipfile
from pathlib import Path

import numpy as np


def read_npz(path: Path) -> dict[str, object]:
    with zipfile.ZipFile(path) as archive:
        if any(entry.compress_type != zipfile.ZIP_STORED for entry in archive.infolist()):
            sys.exit(f"{path}: an array is compressed")
        if damaged := archive.testzip():
            sys.exit(f"{path}: {damaged} fails its checksum")
    with np.load(path) as arrays:
        return {
            name: {"dtype": array.dtype.name, "shape": array.shape, "values": array.tolist()}
            for name, array in arrays.items()
        }


def main() -> None:
    path = Path(sys.argv[1])
    if path.is_dir():
        json.dump([read_npz(frame) for frame in sorted(path.glob("frames/*.npz"))], sys.stdout)
    else:
        json.dump(read_npz(path), sys.stdout)


if __name__ == "__main__":
    main()

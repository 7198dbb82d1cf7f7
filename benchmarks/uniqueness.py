"""Count the unique rows of a million, compare with pandas, and give the run's peak memory."""

import json
import resource
import subprocess
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

COLUMNS = ["age", "sex", "district", "occupation"]

with TemporaryDirectory() as temporary:
    folder, random = Path(temporary), Random(0)
    with (folder / "in.csv").open("w") as file:
        print(*COLUMNS, sep=",", file=file)
        for _ in range(1_000_000):
            print(*map(random.randrange, (90, 2, 999, 99)), sep=",", file=file)
    command = [sys.executable, "-m", "fairveil", "deidentify", "in.csv", "-o", "out.csv"]
    flags = [f"--quasi-identifier={column}" for column in COLUMNS]
    subprocess.run([*command, *flags, "--manifest", "m.json"], cwd=folder, check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss

    # Imported late, or its memory would count as the child's.
    import pandas as pd

    [ours] = json.loads((folder / "m.json").read_text())["uniqueness"]
    sizes = pd.read_csv(folder / "out.csv").groupby(COLUMNS).size()
    print(f"Unique: {ours['unique']:,}; by pandas {sizes[sizes == 1].sum():,}.")
    print(f"In groups of under five: {ours['under_five']:,}; by pandas {sizes[sizes < 5].sum():,}.")
    print(f"Peak memory: {peak / 1024:.0f} MB.")

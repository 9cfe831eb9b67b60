"""The `krein` command of a wheel, whose program lies in the package, beside the libraries that it shares."""

import os
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).with_name("bin") / "krein"
    os.execve(program, ["krein", *sys.argv[1:]], os.environ | {"KREIN_PYTHON": sys.executable})


if __name__ == "__main__":
    main()

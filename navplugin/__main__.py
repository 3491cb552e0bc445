"""`python -m navplugin`."""

import sys

from navplugin.cli.main import main

if __name__ == "__main__":
    sys.exit(main())

"""`python -m ui` is the same as `tuckaway`."""

import sys

from ui.cli.main import main

sys.exit(main())

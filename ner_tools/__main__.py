"""`python -m ner_tools` is the `ner-tools` command."""

import sys

from .hosts.command_line import main

sys.exit(main())

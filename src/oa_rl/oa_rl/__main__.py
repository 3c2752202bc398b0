import sys

from oa_rl.cli import main

sys.exit(main())

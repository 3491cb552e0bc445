"""Run the demo as `python -m demo_ship`."""

from demo_ship.main import main

raise SystemExit(main())

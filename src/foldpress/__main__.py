from foldpress.cli import main

raise SystemExit(main())

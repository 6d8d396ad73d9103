from mscompat.cli import main

main()

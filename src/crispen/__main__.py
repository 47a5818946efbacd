from crispen.cli.main import main

main()

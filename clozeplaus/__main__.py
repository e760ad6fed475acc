from clozeplaus.cli import main

main()

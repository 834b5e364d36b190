from anas.cli import main

main()

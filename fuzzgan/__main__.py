from fuzzgan.cli.main import main

main()

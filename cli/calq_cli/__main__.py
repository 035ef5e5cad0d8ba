from calq_cli.main import main

main()

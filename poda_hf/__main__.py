from poda_hf.cli import main

main()

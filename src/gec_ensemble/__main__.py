"""`python -m gec_ensemble`, which is also what `accelerate launch -m` runs."""

from gec_ensemble.cli.app import main

if __name__ == "__main__":
    main()

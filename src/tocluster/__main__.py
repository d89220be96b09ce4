"""`python -m tocluster`."""

from tocluster.cli import main

if __name__ == "__main__":
    main()

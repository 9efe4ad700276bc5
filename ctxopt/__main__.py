"""The program `ctxopt`."""

import signal


def main() -> None:
    """Run the command line. Before and after a command, Ctrl-C ends the process in silence."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from ctxopt import cli

    cli.main()


if __name__ == "__main__":
    main()

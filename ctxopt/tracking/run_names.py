"""Names a trial's run in MLflow, whose databases take 250 characters and whose pages show fewer."""

import zlib

MAX_RUN_NAME = 120


def run_name(configuration: str) -> str:
    """Return a configuration's text, or if that is long, its models' contexts and a checksum."""
    if len(configuration) <= MAX_RUN_NAME:
        return configuration
    checksum = f" #{zlib.crc32(configuration.encode()):08x}"
    contexts = " & ".join(member.split()[0] for member in configuration.split(" & "))
    return contexts[: MAX_RUN_NAME - len(checksum) - 1] + "…" + checksum

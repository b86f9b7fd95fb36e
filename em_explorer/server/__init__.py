"""The command, start-up, and sharing the machine."""

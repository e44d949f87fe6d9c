"""The command lines. Heavy imports stay inside the commands, so that help is instant."""

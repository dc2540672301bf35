"""The functions of the language itself. The rest come from the engine."""

"""The command line: parse, call, show. Commands import what they need only when they run."""

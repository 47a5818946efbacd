"""Sources of training pairs: simulators and real captures."""

"""Everything that needs PyTorch. The rest of crispen imports it only on demand."""

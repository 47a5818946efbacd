"""Judge models: figures, side-by-side reports and blind votes."""

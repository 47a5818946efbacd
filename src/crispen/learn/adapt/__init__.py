"""Fine-tune a model on its owner's pairs or photos, and keep it only if it is better on some that were held back."""

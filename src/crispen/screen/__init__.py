"""From a photo of a screen to what the screen showed: find, flatten, merge, clean, bind."""

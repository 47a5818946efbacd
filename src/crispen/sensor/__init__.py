"""What a camera does to its pictures: blur, noise, and groups of cameras that are alike."""

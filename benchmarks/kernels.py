"""The error of `crispen inspect` on simulated cameras, beside that of always guessing the mean kernel."""

import numpy as np
from cameras import Camera
from lab import Lab, print_row

from crispen.sensor.estimate import estimate_or_assume
from crispen.sensor.kernels import LUMA, covariance

CAMERAS = {
    "sharp": Camera(1.2, 1.2),
    "motion-blurred": Camera(5, 1.2, degrees=60, power=2, noise=1),
    "noisy": Camera(3.6, 2, degrees=150, noise=15),
    "compressed": Camera(3.6, 3.6, noise=2, quality=50),
}


def main() -> None:
    lab = Lab(__doc__)
    shots = {name: camera.shoot_all(lab.test_pictures, lab.work / name) for name, camera in CAMERAS.items()}
    guess = covariance(sum(shot.kernel for group in shots.values() for shot in group))
    print_row("Camera", "Error", "Error of the mean kernel", "Noise found", "Noise added")
    for name, group in shots.items():
        found, true = (
            [estimate_or_assume(shot.given) for shot in group],
            np.array([covariance(s.kernel) for s in group]),
        )
        errors = [
            abs(told - true)[:, [0, 1, 0], [0, 1, 1]].mean() for told in ([covariance(f.kernel) for f in found], guess)
        ]
        noises = np.median([one.noise for one in found]), CAMERAS[name].noise * np.linalg.norm(LUMA)
        print_row(name, *(f"{value:.1f}" for value in (*errors, *noises)))


if __name__ == "__main__":
    main()

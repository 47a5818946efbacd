"""What `crispen adapt PHOTOS` gains on unusual simulated cameras, against true pictures that it never sees."""

import shutil

from cameras import UNUSUAL
from lab import Lab, adapted, enlarger, print_row, scored

from crispen.evaluate.judge import Judge


def main() -> None:
    lab = Lab(__doc__, minutes=10.0)
    (content := lab.work / "content").mkdir(parents=True, exist_ok=True)
    for file in lab.photos(held_out=False)[::5]:
        shutil.copyfile(file, content / file.name)
    for name, camera in UNUSUAL.items():
        photos, model = lab.work / name / "photos", lab.work / name / "model"
        camera.shoot_all(lab.scenes(20), photos)
        if not adapted(photos, model, "--minutes", lab.options.minutes, "--content", content):
            continue
        shots = camera.shoot_all(lab.test_pictures, lab.work / name / "test")
        psnr = scored({"before": enlarger("faithful"), "after": enlarger(model)}, shots, Judge(False))["psnr"]
        print_row(name, f"{psnr['before'].mean:.2f}", f"{psnr['after'].gain:+.2f} ± {psnr['after'].gain_margin:.2f}")


if __name__ == "__main__":
    main()

"""Save how pages of the web edition look, in both themes, on a laptop and on a phone."""

import argparse
from itertools import product
from pathlib import Path

from drivers.lab import chromium, find_chromium
from drivers.site import LAPTOP, PHONE, reading

HEIGHT = 1900  # of a slice


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path, help="the folder that `build --site` wrote")
    parser.add_argument("pages", nargs="+", metavar="PAGE", help="such as index or docs/glossary")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where slices go")
    parser.add_argument("--unfold", action="store_true", help="open hints, answers and quizzes")
    options = parser.parse_args()
    if not find_chromium():
        parser.error("Chromium is not on PATH: install it, for instance with apt.")
    paths = [Path(name).with_suffix(".html") for name in options.pages]
    if missing := [path for path in paths if not (options.site / path).is_file()]:
        parser.error(f"{options.site} has no page {missing[0]}.")

    with chromium() as browser:
        for path, width, theme in product(paths, (LAPTOP, PHONE), ("light", "dark")):
            with reading(browser, options.site.resolve().as_uri(), width, theme) as reader:
                page = reader.open(path.as_posix())
                if options.unfold:
                    page.locator("details").evaluate_all("all => all.forEach(it => it.open = true)")
                tall = page.evaluate("document.documentElement.scrollHeight")
                for number, top in enumerate(range(0, tall, HEIGHT), 1):
                    picture = options.out / f"{path.stem}-{width}-{theme}-{number}.png"
                    clip = {"x": 0, "y": top, "width": width, "height": HEIGHT}
                    page.screenshot(path=picture, clip=clip, full_page=True)
                    print(picture)


if __name__ == "__main__":
    main()

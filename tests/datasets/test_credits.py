from importlib.resources import files

from em_core.data import SAMPLES, sample

FOLDER = files("em_core.data.samples")


def test_every_sample_is_credited_beside_the_text_of_its_licence():
    credits = (FOLDER / "CREDITS.md").read_text(encoding="utf-8").replace("`", "").replace(" package", "")
    for key, one in SAMPLES.items():
        assert f"| {key}.csv | {one.credit.replace(' package', '').removesuffix('.')} |" in credits
    for version in 2, 3:
        words = (FOLDER / f"GPL-{version}.txt").read_text().split()
        assert " ".join(words).startswith(f"GNU GENERAL PUBLIC LICENSE Version {version},")


def test_the_misprint_in_galaxies_stays_because_links_pin_it():
    assert sample("galaxies").data["velocity"].iloc[77] == 26.69

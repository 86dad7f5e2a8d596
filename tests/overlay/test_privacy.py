"""Text that is burned into a scan does not reach its pictures."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage

import coxa
from coxa import hip, legs
from coxa.core.scan import Scan
from coxa.hip.result import Result
from coxa.legs.result import LegResult
from coxa.subject.reading import Reading, Sketch

NAME = "SURNAME, FORENAME"
SHAPE = 480, 640  # a panel's own width, so pixels keep their places
Y, X = np.indices(SHAPE)
BEARING = np.abs(np.arctan2(X - 320, Y - 20))
FIELDS = {
    "linear": (Y > 70) & (Y < 440) & (abs(X - 320) < 190),
    "trapezoid": (Y > 70) & (Y < 440) & (abs(X - 320) < 120 + Y / 4),
    "sector": (BEARING < 0.7) & (abs(np.hypot(X - 320, Y - 20) - 245) < 185),
    "dual": (Y > 70) & (Y < 440) & (abs(abs(X - 320) - 150) < 135),
}
BONE = (abs(Y - 230 - 1.7 * (X - 400).clip(0)) < 7) & (abs(X - 395) < 45)


def screen(field="linear", margin=0):
    """Return speckle and a bone's echo in a field."""
    noise = np.random.default_rng(0).normal(size=SHAPE)
    speckle = ndimage.gaussian_filter(noise, (1, 2.5))
    echoes = 70 + 16 * speckle / speckle.std() + 160 * ndimage.gaussian_filter(BONE * 1.0, 2)
    return np.where(FIELDS[field], echoes.clip(5, 255), margin).astype(np.uint8)


def burned(image, place, size=16, ink=255, is_smooth=True, bold=0, is_turned=False):
    """Return a picture with the name in it, and the name's pixels."""
    layer = Image.new("L", image.shape if is_turned else image.shape[::-1])
    pen = ImageDraw.Draw(layer)
    pen.fontmode = "L" if is_smooth else "1"
    pen.text(place, NAME, 255, ImageFont.load_default(size), stroke_width=bold)
    cover = (np.rot90(layer) if is_turned else np.asarray(layer)) / 255
    return (image * (1 - cover) + ink * cover).round().astype(image.dtype), cover > 0.3


def drawn(image, masks=None):
    panel = hip.draw_panel(image, np.eye(image.ndim), masks or {}, "")
    return np.asarray(panel).max(axis=2)


def assert_only_name_is_blank(picture, letters):
    assert picture.shape == SHAPE
    assert not picture[ndimage.binary_dilation(letters)].any()
    assert picture[ndimage.binary_erosion(BONE, iterations=3)].min() > 150


@pytest.mark.parametrize("field", FIELDS)
@pytest.mark.parametrize(
    "place", [(10, 8), (240, 56), (5, 300), (235, 130), (215, 380), (400, 455)], ids=str
)
def test_name_is_blanked_wherever_it_stands(field, place):
    image, letters = burned(screen(field), place)
    assert_only_name_is_blank(drawn(image), letters)


@pytest.mark.parametrize(
    "style",
    [{"size": 9}, {"size": 34}, {"size": 30, "bold": 1}, {"ink": 150}, {"is_smooth": False}],
    ids=str,
)
def test_name_in_the_echo_field_is_blanked_in_any_style(style):
    image, letters = burned(screen(), (140, 120), **style)
    assert_only_name_is_blank(drawn(image), letters)


def test_name_that_runs_upwards_is_blanked():
    image, letters = burned(screen(), (120, 200), is_turned=True)
    assert_only_name_is_blank(drawn(image), letters)


@pytest.mark.parametrize(("margin", "ink"), [(60, 255), (60, 75), (230, 0), (255, 90)])
def test_panels_around_the_echo_field_are_blanked(margin, ink):
    image, letters = burned(screen(margin=margin), (200, 20), ink=ink)
    assert_only_name_is_blank(drawn(image), letters | (Y < 55) | (X < 115))


def test_dark_name_on_a_label_in_the_echo_field_is_blanked():
    image = screen()
    image[110:145, 200:400] = 220
    image, letters = burned(image, (215, 118), ink=0)
    assert_only_name_is_blank(drawn(image), letters)


def test_compressed_names_are_blanked():
    image, banner = burned(screen(margin=40), (10, 8))
    image, letters = burned(image, (200, 350))
    Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=40)
    assert_only_name_is_blank(drawn(np.asarray(Image.open(file))), banner | letters)


@pytest.mark.parametrize("ink", [4095, 65535])
def test_name_in_deep_data_neither_shows_nor_darkens_the_echoes(ink):
    image, letters = burned(screen().astype(np.uint16) * 16, (200, 350), ink=ink)
    assert_only_name_is_blank(drawn(image), letters)


def test_name_in_a_volume_is_blanked():
    image, letters = burned(screen(), (200, 350))
    assert_only_name_is_blank(drawn(np.stack([image] * 3).astype(np.float32)), letters)


@pytest.mark.parametrize("place", [(10, 8), (200, 350)], ids=str)
def test_mask_that_traces_the_name_does_not_spell_it(place):
    image, letters = burned(screen(), place, size=22)
    assert_only_name_is_blank(drawn(image, {"pelvis": letters}), letters)


def test_declined_frame_shows_its_whole_echo_field():
    image, letters = burned(screen("sector"), (10, 8))
    reading = Reading([Result(0, "inadequate", ["no bone"])], [Sketch()], {})
    picture = np.asarray(hip.draw(Scan(image[None], "frames"), reading))[:480, :, 0]
    assert_only_name_is_blank(picture, letters)
    assert np.mean(picture[FIELDS["sector"]] > 0) > 0.99


@pytest.mark.parametrize(("page", "ink"), [(0, 255), (60, 120), (255, 0)])
def test_screen_of_text_alone_is_blank(page, ink):
    image = np.full(SHAPE, page, np.uint8)
    for row in range(20, 400, 18):
        image = burned(image, (100, row), ink=ink)[0]
    assert not drawn(image).any()


def radiograph():
    """Return a film with a name beside its bone and one across it, their pixels, and the bone."""
    y, x = np.indices((1280, 640))
    bone = (abs(x - 200) < 20) & (abs(y - 640) < 500)
    film = ndimage.gaussian_filter(600.0 + 900 * (abs(x - 200) < 90) + 900 * bone, 3)
    film += np.random.default_rng(0).normal(0, 20, film.shape)
    film, beside = burned(film.astype(np.uint16), (330, 60), size=26, ink=4095)
    film, across = burned(film, (100, 900), size=22, ink=4095)
    return film, beside | across, bone


def drawn_legs(film, masks, sketch):
    reading = Reading([LegResult("right", reasons=["no angle"])], [sketch], masks)
    return np.asarray(legs.draw(Scan(film[None], "frames"), reading))[:1280, :, 2]


@pytest.mark.parametrize("has_mask", [True, False])
def test_radiograph_shows_only_the_surroundings_of_its_bones(has_mask):
    film, letters, bone = radiograph()
    axis = np.array([200.0, 140.0]), np.array([200.0, 880.0])
    masks = {"right_femur": bone[None]} if has_mask else {}
    picture = drawn_legs(film, masks, Sketch(lines=(axis,)))
    assert not picture[letters].any()
    assert not picture[:, 300:].any()
    assert picture[150:870, 180:220].all()


def test_a_panel_of_a_leg_shows_only_the_surroundings_of_its_bones():
    film, _, bone = radiograph()
    picture = np.asarray(legs.draw_panel(film, np.eye(2), {"true femur": bone}, "")).max(axis=2)
    assert picture[100:400, 95:105].all()
    assert not picture[:, 130:].any()


def test_radiograph_without_bones_is_blank():
    assert not drawn_legs(radiograph()[0], {}, Sketch()).any()


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 2), (7, 7), (40, 40)], ids=str)
def test_plain_picture_of_any_size_is_drawn_blank(shape):
    assert not drawn(np.full(shape, 9.0)).any()


@pytest.mark.parametrize("case", ["167854", "171551", "171555", "172536"])
def test_real_frames_lose_a_name_and_keep_their_bone(public_data, case):
    scan = coxa.read_scan(public_data / "radiopaedia" / "dicom" / f"{case}.dcm")
    labels = public_data / "radiopaedia" / "labels" / f"{case}.nii.gz"
    masks = coxa.read_labels(labels, scan, {1: "pelvis", 2: "femoral_head", 3: "ischium"})
    for frame, bone in zip(scan.array[::3], masks["pelvis"][::3], strict=True):
        image, letters = burned(frame, (400, 620), size=22)
        picture = drawn(image)
        letters, echo = (
            np.asarray(Image.fromarray(mask).resize(picture.shape[::-1]))
            for mask in (letters, bone & (frame > 30))
        )
        assert not picture[letters].any()
        assert picture[echo].all()

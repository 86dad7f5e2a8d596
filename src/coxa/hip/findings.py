"""The measures of one volume or frame, from its masks, before any verdict."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import numpy as np

from coxa.anatomy.head import Sphere, fit_head
from coxa.anatomy.islands import largest_component
from coxa.core.arrays import Floats, Mask, points_of
from coxa.core.errors import UnmeasurableError
from coxa.core.structures import FEMORAL_HEAD
from coxa.hip.geometry.bone import Bone, fit_bone
from coxa.hip.geometry.joint import angle_deg, coverage_percent, is_decentred, labrum_centre, orient
from coxa.hip.geometry.lines import GrafLines
from coxa.hip.geometry.plane import StandardPlane
from coxa.hip.geometry.tangents import lay_tangents
from coxa.hip.geometry.thesis import measure_by_thesis
from coxa.hip.structures import LABRUM, PELVIS
from coxa.subject.reading import Reason, Sketch

_NO_SPACING = Reason(
    "no_spacing", "no rim radius: the pixel spacing is unknown; give it with --spacing"
)
NO_RIM_IN_FRAME = Reason(
    "no_rim_radius", "no rim radius: it takes a volume, or labels that trace the bone exactly"
)

# A rim departs from a sharp corner by a seventh of its radius, so in one frame the radius drowns
# in any outline that is rougher than this.
_MAX_ROUGHNESS_FOR_RIM = 0.005
_NEAR_THE_HEAD = 2.5  # radii from its centre


@dataclass(eq=False)
class Findings:
    """Whatever could be measured, under the names of `Result`, and why the rest could not.

    Attributes:
        points: Those that redraw a frame's lines, in probe coordinates.
    """

    values: dict[str, float] = field(default_factory=dict)
    reasons: list[Reason] = field(default_factory=list)
    bone: Bone | None = None
    head: Sphere | None = None
    lines: tuple[tuple[Floats, Floats], ...] = ()
    decentred: bool | None = None
    dislocation: str | None = None
    points: dict[str, Floats] = field(default_factory=dict)
    checklist: dict[str, bool] | None = None

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        """Turn a failure to measure into a reason."""
        try:
            yield
        except UnmeasurableError as error:
            self.reasons.append(Reason(f"no_{what}", f"no {what}: {error}"))

    @property
    def sketch(self) -> Sketch:
        return Sketch(
            self.lines, self.head, self.bone.mesh if self.bone else None, points=self.points
        )

    def add_lines(self, lines: GrafLines) -> None:
        """Add what a frame's lines measure, with its head if it has one."""
        self.values["alpha_deg"] = lines.alpha_deg
        if (beta_deg := lines.beta_deg) is not None:
            self.values["beta_deg"] = beta_deg
        self.lines, self.points = lines.drawn, dict(lines.points)
        if self.head is not None:
            self.values["fhc_percent"] = 100 * lines.covered_share(self.head)
            self.points["head_centre"] = self.head.centre
            self.decentred = lines.is_decentred(self.head)
            self.dislocation = lines.dislocation(self.head)


def required_mask(masks: Mapping[str, Mask], name: str) -> Mask:
    """Return a mask that holds something."""
    if name not in masks or not masks[name].any():
        raise UnmeasurableError(f"the {name} mask is {'empty' if name in masks else 'missing'}")
    return masks[name]


def measure_masks(
    masks: Mapping[str, Mask], affine: Floats, is_calibrated: bool, is_predicted: bool = False
) -> Findings:
    """Measure the masks of a frame by Graf's tangents, or those of a volume by the robust fit.

    Args:
        is_predicted: Whether a network drew the masks. Its outlines are smooth even where wrong.
    """
    found = _fit(masks, affine)
    bone = found.bone
    if bone is None:
        return found
    if len(affine) == 2 and (is_predicted or bone.roughness > _MAX_ROUGHNESS_FOR_RIM):
        found.reasons.append(NO_RIM_IN_FRAME)
    elif is_calibrated:
        found.values["ocr_mm"] = bone.rim_radius
    else:
        found.reasons.append(_NO_SPACING)
    labrum = _labrum(found, bone, masks, affine)
    if len(affine) == 3:
        _add_wedge(found, bone, labrum)
        if found.head is not None:
            _add_standard_plane(found, StandardPlane(bone, found.head), masks, affine)
        return found
    try:
        points = lay_tangents(
            masks[PELVIS], affine, bone, found.head.radius if found.head else bone.roof_length
        )
    except UnmeasurableError as error:
        return Findings(reasons=[Reason("no_alpha", f"no alpha: {error}")], head=found.head)
    found.add_lines(GrafLines(points if labrum is None else points | {"labrum": labrum}))
    return found


def _fit(masks: Mapping[str, Mask], affine: Floats) -> Findings:
    found = Findings()
    with found.attempt("alpha"):
        found.bone = fit_bone(required_mask(masks, PELVIS), affine)
    with found.attempt("coverage"):
        found.head = fit_head(required_mask(masks, FEMORAL_HEAD), affine)
    if found.bone is None and found.head and PELVIS in masks and len(affine) == 2:
        # A long iliac wing curves, and then no wedge fits it. Graf's lines do not need it.
        near = Sphere(found.head.centre, _NEAR_THE_HEAD * found.head.radius)
        with suppress(UnmeasurableError):
            found.bone = fit_bone(masks[PELVIS] & near.mask(masks[PELVIS].shape, affine), affine)
            found.reasons.clear()
    if found.bone is not None and found.head is not None:
        found.bone = orient(found.bone, found.head)
    return found


def _labrum(
    found: Findings, bone: Bone, masks: Mapping[str, Mask], affine: Floats
) -> Floats | None:
    with found.attempt("beta"):
        voxels = points_of(largest_component(required_mask(masks, LABRUM)))
        return labrum_centre(bone, voxels @ affine.T)
    return None


def _add_wedge(found: Findings, bone: Bone, labrum: Floats | None) -> None:
    """Add the measures of the two surfaces that were fitted to a volume's bone."""
    found.values["alpha_deg"] = bone.alpha_deg
    found.lines = (
        (bone.ilium_start, bone.at(2 * bone.roof_length, 0)),
        (bone.corner, bone.lower_limb),
    )
    if found.head is not None:
        depth = bone.depth_below_ilium(found.head.centre)
        found.values["fhc_percent"] = coverage_percent(depth, found.head)
        found.decentred = is_decentred(bone, found.head)
    if labrum is not None:
        with found.attempt("beta"):
            cartilage_roof = labrum - bone.bony_rim
            found.values["beta_deg"] = angle_deg(bone.axes[0], cartilage_roof)
            found.lines += ((bone.bony_rim, bone.bony_rim + 1.5 * cartilage_roof),)


def _add_standard_plane(
    found: Findings, plane: StandardPlane, masks: Mapping[str, Mask], affine: Floats
) -> None:
    needed = masks.keys() & {PELVIS, FEMORAL_HEAD, LABRUM}
    sections = {name: plane.section(masks[name], affine) for name in needed}
    flat = _fit(sections, plane.affine)  # voxels are too coarse for tangents
    if flat.bone is None:
        found.reasons.append(
            Reason("no_standard_plane", f"in the standard plane, {flat.reasons[0].text}")
        )
        return
    _add_wedge(flat, flat.bone, _labrum(flat, flat.bone, sections, plane.affine))
    found.values["plane_slice"] = float(np.linalg.solve(affine, plane.corner)[2])
    found.values |= {f"plane_{key}": at for key, at in flat.values.items()}


def measure_masks_by_thesis(
    masks: Mapping[str, Mask], affine: Floats, is_calibrated: bool
) -> Findings:
    """Measure the masks of one volume by the thesis's recipe."""
    found = Findings()
    with found.attempt("alpha"):
        if len(affine) == 2:
            raise UnmeasurableError("the thesis's recipe needs a volume")
        recipe = measure_by_thesis(
            required_mask(masks, PELVIS), required_mask(masks, FEMORAL_HEAD), affine
        )
        found.values = {"alpha_deg": recipe.alpha_deg, "fhc_percent": recipe.fhc_percent}
        if is_calibrated:
            found.values["ocr_mm"] = recipe.rim_radius
        else:
            found.reasons.append(_NO_SPACING)
    return found

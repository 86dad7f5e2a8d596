"""The figures of El-Hariri's thesis (2020), from its own real scans, to print beside ours."""


def _columns(metrics: str, **methods: tuple[float, ...]) -> dict[str, dict[str, float]]:
    return {
        name: dict(zip(metrics.split(), values, strict=True)) for name, values in methods.items()
    }


_OVERLAP = "precision recall jaccard dice"
_DILATED = "precision_dilated recall_dilated jaccard_dilated dice_dilated"

TABLE_3_1 = _columns(
    f"{_DILATED} hausdorff_mm vrmse_mm",
    **{
        "SP + prior": (0.79, 0.71, 0.61, 0.75, 4.41, 0.35),
        "CSPS": (0.30, 0.82, 0.28, 0.42, 21.89, 5.45),
        "CSPS + prior": (0.86, 0.78, 0.70, 0.81, 3.06, 0.37),
        "U-Net": (0.89, 0.85, 0.76, 0.86, 1.60, 0.21),
        "3-channel U-Net": (0.89, 0.85, 0.77, 0.86, 1.91, 0.20),
    },
)
TABLE_B_1 = _columns(
    f"{_DILATED} med_r2p_mm med_p2r_mm med_max_mm hd_r2p_mm hd_p2r_mm hausdorff_mm rms_mm cai cdi",
    **{
        "CSPS": (0.11, 0.83, 0.11, 0.19, 0.15, 14.52, 14.52, 1.65, 33.57, 33.57, 17.15, 0.35, 0.0),
      "CSPS-DDH": (0.28, 0.28, 0.15, 0.26, 3.54, 9.16, 9.23, 11.63, 32.78, 32.78, 12.65, 0.31, 0.0),
        "U-Net": (0.84, 1.00, 0.84, 0.91, 0.00, 0.93, 0.93, 0.39, 16.50, 16.50, 2.91, 0.94, 0.24),
        "3D-U-Net": (0.83, 0.87, 0.74, 0.85, 0.12, 0.29, 0.31, 3.38, 3.56, 5.46, 0.70, 0.92, 0.76),
    },
)  # fmt: skip
_HEAD = f"{_OVERLAP} centre_x_mm centre_y_mm centre_z_mm centre_mm radius_mm"
TABLE_C_1_WHOLE = _columns(
    _HEAD, **{"ResNet-50": (0.62, 0.81, 0.53, 0.69, 1.61, 2.31, 1.19, 3.35, 1.01)}
)
TABLE_C_1_CUT = _columns(
    _HEAD, **{"3D-U-Net": (0.73, 0.82, 0.62, 0.76, 1.04, 0.45, 0.66, 1.42, 0.46)}
)

MEASURES = ("alpha_deg", "fhc_percent", "ocr_mm")
# Of those three.
TABLE_4_1 = ("0.87 (0.77 to 0.93)", "0.84 (0.72 to 0.91)", "0.74 (0.58 to 0.86)")
TABLE_D_1 = (2.1, 3.5, 0.41)

# Sweeps kept, and the ICC of the same three.
TABLE_5_1 = {
    "no filter": (483, 0.65, 0.74, 0.67),
    "Paserin's RNN": (466, 0.67, 0.75, 0.68),
    "its rater's labels": (317, 0.87, 0.84, 0.74),
}
TABLE_5_4 = {
    "B-mode, yes/no": (335, 0.79, 0.82, 0.60),
    "with masks, yes/no": (391, 0.76, 0.77, 0.72),
    "with masks, maybe as no": (345, 0.73, 0.81, 0.67),
}

# AUC without doubtful sweeps, and with them as inadequate.
TABLE_5_3 = {
    "Paserin's RNN": (0.49, 0.49),
    "B-mode, yes/no": (0.89, 0.75),
    "with masks, yes/no": (0.90, 0.84),
    "with masks, maybe as no": (0.84, 0.83),
}

HU = _columns(
    "alpha_error_deg beta_error_deg alpha_within_5 beta_within_5 wrong_type",
    **{"Hu et al. 2022": (2.2, 2.9, 0.935, 0.846, 0.057)},
)

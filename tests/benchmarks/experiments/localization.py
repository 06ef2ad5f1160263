"""FASText table 3 and FASTroke tables III, VI and X: end-to-end text localization."""

from glyphspot.methods import load_method
from glyphspot.model_io import DEFAULT_MODEL_DIRECTORY, load_state_dict
from tests.benchmarks.experiments.markdown import (
    VARIANTS,
    format_claim,
    format_section,
    format_table,
)
from tests.benchmarks.experiments.unverified import MIN_REGION_COUNT, UnverifiedFastext
from tests.support.paper_scores import (
    count_detected_uyghur_signs,
    score_dataset,
    score_uyghur_scenes,
)

UYGHUR_SCENE_COUNT = 300
UNVERIFIED_LABEL = "`fastext`, no line classifier"
OCR_SUFFIX = " with OCR"
# Method label, dataset, protocol, and the paper's F-score.
RUNS = [
    (UNVERIFIED_LABEL, "icdar2013", "DetEval", None),
    ("`fastext`", "icdar2013", "DetEval", None),
    (f"`fastext`{OCR_SUFFIX}", "icdar2013", "DetEval", 0.76),
    ("`fastext`", "msra-td500", "IoU", None),
    ("`fastroke`", "icdar2013", "DetEval", 0.755),
    (f"`fastroke`{OCR_SUFFIX}", "icdar2013", "DetEval", 0.755),
    ("`fastroke`", "born-digital", "DetEval", 0.74),
]


def format_row(labels, variant_metrics, paper_f_score=None):
    cells = []
    for metrics in variant_metrics:
        cells += [f"{metrics.recall:.3f}, {metrics.precision:.3f}", f"{metrics.f_score:.3f}"]
    return [*labels, *cells, paper_f_score or ""]


def build_section(data_directory, examples):
    fastroke = load_method("fastroke")
    detectors = {
        UNVERIFIED_LABEL: UnverifiedFastext(load_state_dict("fastext", DEFAULT_MODEL_DIRECTORY)),
        "`fastext`": load_method("fastext"),
        "`fastroke`": fastroke,
    }
    rows, claims = [], []
    for label, dataset, protocol, paper_f_score in RUNS:
        detector, use_ocr = detectors[label.removesuffix(OCR_SUFFIX)], label.endswith(OCR_SUFFIX)
        published, tuned = (
            score_dataset(detector, data_directory / dataset, variant, ocr=use_ocr)
            for variant in VARIANTS
        )
        rows.append(format_row((label, dataset, protocol), (published, tuned), paper_f_score))
        if paper_f_score:
            claims.append(
                format_claim(
                    f"{label} reaches an F-score of {paper_f_score} on {dataset}.",
                    published.f_score >= paper_f_score,
                    f"{published.f_score:.3f} printed, {tuned.f_score:.3f} tuned",
                )
            )
    scene_metrics = [
        score_uyghur_scenes(fastroke, examples, UYGHUR_SCENE_COUNT, variant) for variant in VARIANTS
    ]
    for protocol in "IoU", "DetEval":
        variant_metrics = [metrics[protocol.lower()] for metrics in scene_metrics]
        rows.append(format_row(("`fastroke`", "synthetic Uyghur", protocol), variant_metrics))
    published_sign_count, tuned_sign_count = (
        count_detected_uyghur_signs(fastroke, data_directory, variant) for variant in VARIANTS
    )

    metric_headers = [
        f"{variant.title()}: {metric}"
        for variant in VARIANTS
        for metric in ("recall, precision", "F")
    ]
    return format_section(
        "Localization (FASText table 3, FASTroke tables III, VI and X)",
        "Measured on the `val` splits: half of the test set for icdar2013 and msra-td500, and a "
        "held-out part of the official training set for born-digital. FASText's published result "
        "includes OCR, for which our recognizer splits the words and drops those with low "
        "confidence. FASTroke's does not. With no line classifier, any cluster of at least "
        f"{MIN_REGION_COUNT} regions is a line. FASText's F-score, and FASTroke's on born-digital, "
        "are computed from the papers' recall and precision, which do not match the F-scores that "
        "they state.",
        format_table(["Method", "Dataset", "Protocol", *metric_headers, "Paper's F"], rows),
        claims,
        "FASTroke's F-score of 0.744 on real Uyghur images cannot be checked, because its UICBI "
        f"datasets are not available. The substitute is {UYGHUR_SCENE_COUNT} synthetic scenes of "
        "horizontal lines, with held-out fonts and backgrounds. Every line counts, including "
        "faint ones, blurred ones and those that differ from their background only in color. Nine "
        "real signs (Kong et al. 2023) have 10 model-labelled Uyghur lines. At an IoU above 0.5, "
        f"`fastroke` detects {published_sign_count} of them in the printed variant and "
        f"{tuned_sign_count} in the tuned one.",
    )

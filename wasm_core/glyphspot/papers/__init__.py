"""The text detectors of two papers, with one module per stage.

docs/how-it-works/papers.md maps the papers' sections to these modules.

FASText: Bušta, Neumann and Matas, "FASText: Efficient Unconstrained Scene Text Detector", 2015.
FASTroke: Yan et al., "A Fast Uyghur Text Detector for Complex Background Images", 2018.
"""

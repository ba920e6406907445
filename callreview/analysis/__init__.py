"""Steps from engine output to findings, and the pipeline that orders them."""

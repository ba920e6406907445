"""One module an output format."""

FORMATS = ("csv", "xlsx", "jsonl", "srt", "vtt", "rttm", "vcon", "html", "pdf")

"""The public data sets, for the `data` commands."""

from ctxopt.data.catalogue import DATASETS, download_path, get_dataset

__all__ = ["DATASETS", "download_path", "get_dataset"]

"""Large jobs on a Dask cluster. It needs Dask: in a checkout, `pip install '.[distributed]'`.

Every function takes these two arguments.

`client`
    A `dask.distributed.Client`. With `None`, a cluster with a process for each core is started on
    this machine's loopback interface, and closed at the end. A script must then guard its top level
    with `if __name__ == "__main__":`.
`checkpoint`
    A folder on this machine for the results of finished shards, which a rerun skips. A shard is
    known by all that it is made from, so changed input is computed afresh. The files are pickles:
    use only a folder that you trust.

Results equal those of one process, even if workers die on the way.
"""

try:
    import distributed as _  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "mercer.distributed needs Dask: pip install 'dask[distributed]'", name=error.name
    ) from error

from ._search import Search, search
from ._shards import fit_each, predict, variant_scores

__all__ = ["Search", "fit_each", "predict", "search", "variant_scores"]

"""`python -m deployments.cloud_run IMAGE REGION ACCOUNT`: the base job template of a Cloud Run work pool."""

import json
import sys
from typing import Any

from prefect_gcp.workers.cloud_run_v2 import CloudRunWorkerV2

from flows.support import pool

TWO_DAYS = 2 * 24 * 3600


def template(image: str, region: str, account: str) -> dict[str, Any]:
    """Return Prefect's job template for Cloud Run, with this service's defaults."""
    chosen = {
        "image": image,
        "region": region,
        "service_account_name": account,
        "env": {pool.VARIABLE: "pool"},
        # A job's disk is part of its memory, and 16 GiB is not given to fewer than four cores.
        "cpu": "4000m",
        "memory": "16Gi",
        "timeout": TWO_DAYS,
        # The unified flow starts a crashed source again itself.
        "max_retries": 0,
        "prefect_api_key_secret": {"secret": "prefect-api-key", "version": "latest"},
    }
    base = CloudRunWorkerV2.get_default_base_job_template()
    for name, value in chosen.items():
        base["variables"]["properties"][name]["default"] = value
    return base


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    print(json.dumps(template(*sys.argv[1:]), indent=1))
